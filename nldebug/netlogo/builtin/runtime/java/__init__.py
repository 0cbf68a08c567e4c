"""Algorithms whose results must be those of Java, where Python's would differ."""
