"""The chores behind the lesson: bookkeeping, shapes, names and views."""
