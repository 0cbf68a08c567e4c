"""The prompt's commands, by subject."""
