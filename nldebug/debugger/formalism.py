"""What can be known of a kind of model before one is opened."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from nldebug.debugger.differences import Difference, Tolerance, Unchecked
from nldebug.debugger.target import About, Launch, Target, TargetIO


class Formalism(Protocol):
    """NetLogo or DEVS. `api.formalism_of` gives a model's."""

    has_ticks: bool
    """Time moves only by steps, which fall at the same times in every run."""
    runs_python: bool
    """The model is Python code in our process, so each run needs a fresh target."""
    opening_seconds: float
    """How long opening a model may take, beyond a run's time limit."""

    def open(self, launch: Launch, io: TargetIO) -> Target: ...

    def needs_java(self, launch: Launch) -> bool: ...

    def pinned(self, launch: Launch, about: About) -> Launch:
        """A launch that gets this very engine on another machine, or none."""

    def code_files(self, model: str) -> list[Path]:
        """The model's own file, and then those that it is seen to include or import."""

    def data_files(self, model: str, values: Iterable[str], code: Iterable[str]) -> set[Path]:
        """The files that the model, these values or this code name by a relative path."""

    def folded(self, name: str) -> str:
        """One spelling for all that name the same variable."""

    def written(self, value: Any) -> str:
        """A value as the model's language writes it."""

    def exported(self, value: Any, target: Target) -> Any:
        """A value as an experiment's results hold it. JSON can hold it too."""


class World(Protocol):
    """All the variables of a model at one step, as plain data."""

    def numbers(self) -> dict[str, Any]:
        """Some values that are worth plotting, by name."""


class WorldDiffer(Protocol):
    """Finds the differences between two worlds, and notes what it could not compare."""

    unchecked: set[Unchecked]

    def differences(self, step: int, a: Any, b: Any) -> Iterator[Difference]: ...


@runtime_checkable
class SupportsWholeWorlds(Protocol):
    """A formalism whose models can be compared with no observables."""

    def world_reader(self, target: Target) -> Callable[[], World]: ...

    def world_differ(
        self, tolerance: Tolerance, ignore: Collection[str], rename: Mapping[str, str]
    ) -> WorldDiffer:
        """`rename` maps A's names to B's."""
