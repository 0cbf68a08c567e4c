"""The debugging window. Importing this package alone does not load Tk."""
