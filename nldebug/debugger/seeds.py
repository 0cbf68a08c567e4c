"""The optional protocol of targets that can tell whether the seed decides their run."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable


@runtime_checkable
class SupportsSeedChecks(Protocol):
    """A target whose model's own code could override the run's seed."""

    def may_fix_seed(self) -> bool:
        """False if the code shows that setup does not. None of it is run."""

    def reset_finding_seeds(self) -> Sequence[str]:
        """Reset, and say where setup seeds a generator, each as `seed() at model.py:3`."""

    def may_vary_later(self, expressions: Sequence[str]) -> bool:
        """False if the code shows that equal worlds after setup give equal runs and values."""

    def world_digest(self) -> str:
        """A hash of the state, which need not cover what `generator_states` does."""

    def generator_states(self) -> Sequence[object]:
        """One value for each source that the run's seed sets. Drawing on it changes the value."""
