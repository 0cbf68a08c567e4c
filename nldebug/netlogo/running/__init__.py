"""Opening a model on an engine, and running and reading it by whole steps."""
