"""The handlers of the editor's requests, by subject."""
