"""Keeps the files of an experiment as if its runs went one by one, on inputs fixed at the start.

This is optimistic concurrency control. A run writes to private files and notes what it learns of
the others (`overlay`). When its turn comes, those observations are validated against what the
earlier runs left (`committed`). If they hold, its changes are applied (`changes`). If not, it is
made again.
"""
