"""What the debugger adds to the kernel: stepping, expressions, views and god events."""
