"""Many runs of one model: sweeps, replications and BehaviorSpace's experiments."""
