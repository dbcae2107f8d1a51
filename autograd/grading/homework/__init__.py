"""A class's worksheets: `assignment` makes them, `marking` reads what comes back, and `results` reports."""
