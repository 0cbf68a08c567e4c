"""Each module prints its figures beside their targets. `python -m benchmarks` runs them all."""
