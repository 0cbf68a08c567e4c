"""From Python files to a model, in a world of modules of its own."""
