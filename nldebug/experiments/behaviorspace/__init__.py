"""BehaviorSpace's files: the experiments it saves, and the results it writes."""
