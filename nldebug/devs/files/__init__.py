"""The files that a Python model uses: closing them, and redirecting them."""
