"""The journal of a run, and the ways back through it."""
