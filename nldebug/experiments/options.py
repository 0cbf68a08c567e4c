"""How an experiment is carried out, as opposed to what its runs are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.experiments.results import Files


@dataclass(frozen=True)
class Options:
    """How an experiment is carried out. None of it changes a run."""

    files: Files = field(default_factory=Files)
    threads: int | None = None
    scheduler: str | None = None
    send: Sequence[Path] = ()
    resume: bool = True
    seed_is_given: bool = True
    """If not, an interrupted experiment goes on with the seed that was chosen for it."""
    fail_fast: bool = False
    confidence: float = 0.95
    retries_lost: bool = False
    """A run whose worker dies is tried once more."""

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise BadInput("An experiment needs at least one thread.")
        if not 0 < self.confidence < 1:
            raise BadInput(f"The confidence must be between 0 and 1, not {self.confidence:g}.")
