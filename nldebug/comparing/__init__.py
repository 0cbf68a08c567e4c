"""Whether two versions of a model behave alike: in lockstep, or in distribution."""
