"""From NetLogo text to a checked syntax tree."""
