"""What going back needs: copies and digests of a run, and what a replay cannot repeat."""
