"""From the syntax tree to Python functions that remember their source positions."""
