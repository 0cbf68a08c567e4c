"""State in a helper's globals."""

SEEN = []
