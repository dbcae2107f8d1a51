"""What every view shares: names, numbers, colours, fonts and files."""
