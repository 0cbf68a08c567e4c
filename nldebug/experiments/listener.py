"""Following an experiment as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass

from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.experiments.store import Store


class ExperimentListener:
    """Receives an experiment's progress. This default ignores it."""

    def began(self, spec: ExperimentSpec, workers: int, done: int) -> None:
        """The model has opened. `done` runs are kept from an earlier attempt."""

    def paired(self, specs: Sequence[ExperimentSpec], steps: int) -> None:
        """Two models have opened, for a lockstep."""

    def progressed(self, done: int) -> None: ...

    def ran(self, outcome: Outcome) -> None:
        """In run order."""

    def interrupted(self, so_far: ExperimentResult) -> None:
        """The last chance to read the runs that have ended."""

    def printed(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


@dataclass(frozen=True)
class ExperimentResult:
    """An experiment as it was run, and its outcomes."""

    spec: ExperimentSpec
    store: Store
