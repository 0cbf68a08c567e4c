"""The state of a run, and what compiled code calls to read and change it."""
