"""NetLogo's primitives. Each is declared once, syntax and behaviour together: see `registry`."""
