"""The debugger's commands as text: for the terminal, for pipes, and for any console."""
