"""NetLogo's code and values as text and as Python sees them, the same for both engines."""
