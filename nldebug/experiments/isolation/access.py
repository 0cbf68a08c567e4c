"""What a run is told about files, and what it reports. All of it is plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

type Aspect = Literal["kind", "is folder", "content", "size", "emptiness", "names"]
type Action = Literal["delete", "make folder", "replace", "append"]

ABSENT = "absent"
FILE = "file"
FOLDER = "folder"


class Fact(NamedTuple):
    """One thing that a run can learn about a path. Its value is always text."""

    aspect: Aspect
    path: str


class Change(NamedTuple):
    """The net effect of a run on one path."""

    action: Action
    path: str
    staged: str = ""
    """The name of the private file that holds the content."""
    start: int = 0
    """Where the appended bytes begin in that file."""


@dataclass(frozen=True)
class Mount:
    """The folder of a cluster's worker that stands for the root of the user's disk."""

    folder: str
    root: str


@dataclass(frozen=True)
class FileView:
    """What a worker needs in order to show a run its files."""

    copies: str
    """The folder of the copies of inputs."""
    staging: str
    """The folder in which each run keeps its writes."""
    known: Mapping[Fact, str] = field(default_factory=dict)
    """Values that hold, whatever the worker's own disk says."""
    code: frozenset[str] = frozenset()
    """Files that are fixed for good, so that reading them needs no validation."""
    is_direct: bool = False
    """Some writes cannot be seen, so all of them go straight to the disk."""
    turn: int = 1
    """The first run that is not committed yet."""
    mount: Mount | None = None


@dataclass(frozen=True)
class FileAccess:
    """What one run learnt of its files and did to them."""

    observed: Sequence[tuple[Fact, str]] = ()
    changes: Sequence[Change] = ()
    folder: str = ""
    """The name of its folder in the staging folder."""
    bypass: str | None = None
    """Why its writes cannot be seen. The run was abandoned before it made them."""
    is_abandoned: bool = False
    """It was halted, because an earlier run changed what it had read."""
    refusal: str | None = None
    """The bad input that ended it, which counts only if its observations hold."""

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        observed = [(Fact(*fact), value) for fact, value in saved["observed"]]
        changes = [Change(*change) for change in saved["changes"]]
        return cls(**{**saved, "observed": observed, "changes": changes})
