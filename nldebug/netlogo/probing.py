"""The part of the engine seam for stopping inside a step, and for a run's external inputs.

A site is a statement of the model's own code: a command in a procedure, or in a block or anonymous
command inside one. It is visited once before it runs, with these exceptions. `while` is visited
before each test. `loop` is no site, unless its block is empty; then it is visited every time
round. The primitive in a concise anonymous command (`foreach xs print`) is a site.

Only `run` and the go of `repeat` visit sites and read through `ExternalInputs.read`. Code that is
only observed never does: `observe`, `hold`, guards and samples.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import Value
lazy from nldebug.netlogo.language.values import Arguments, ValueHandle
lazy from nldebug.netlogo.slices import SliceResult

EXTERNAL_READS = frozenset(
    """timer every new-seed date-and-time file-exists? mouse-down? mouse-inside? mouse-xcor
    mouse-ycor user-message user-input user-one-of user-yes-or-no? user-file user-new-file
    user-directory""".split()
)


@dataclass(frozen=True)
class Site:
    """A statement at which a step can be suspended."""

    source: Source
    offset: int
    """Of the statement's first word."""
    procedure: str

    @property
    def line(self) -> int:
        return self.source.line_at(self.offset)


@dataclass(frozen=True)
class Filter:
    """A condition for the running agent, with its locals. It changes nothing and visits no site.

    An engine may leave out the visits at which it is false, and should, as that is what makes a
    conditional breakpoint cheap. It must make those at which it is anything else, or fails.
    """

    condition: str
    draws: bool
    """Whether it might draw random numbers, which must then come from a copy of the generator."""
    uses_myself: bool


class Scope(Protocol):
    """Where code can be run: an engine is one, as the observer. See `Engine` for the methods."""

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None: ...

    def run(self, commands: str, arguments: Arguments = ...) -> None: ...

    def observe(self, reporter: str, arguments: Arguments = ...) -> Value: ...

    def hold(self, reporter: str, arguments: Arguments = ...) -> ValueHandle: ...


class Activation(Scope, Protocol):
    """A frame: code runs as its agent, with its `myself`, and can read and `set` its locals.

    There is a frame for each call of a procedure, and for each block that another agent runs
    (`ask`, `hatch`, `create-turtles`, …). Other blocks, and anonymous commands called in the
    procedure that holds their text, belong to the frame around them.
    """

    @property
    def procedure(self) -> str: ...

    @property
    def site(self) -> int | None:
        """The statement that it is in the middle of, if that is known."""

    @property
    def agent(self) -> str:
        """`observer`, the text of an `Agent`, or for a dead one `a dead turtle` and so on."""

    @property
    def asked_by(self) -> str | None: ...

    def locals(self) -> Mapping[str, Value]:
        """The inputs and `let` variables that are in scope and have a value, in order."""


class Visit(Protocol):
    """Valid while the listener is being called, on any one thread at a time.

    So are the engine's own `observe`, `hold`, `run`, `compile`, `ticks` and `export_world`. `halt`
    then ends only code that was begun during the visit.
    """

    @property
    def site(self) -> int: ...

    @property
    def is_after(self) -> bool: ...

    @property
    def agent(self) -> object:
        """Hashable, and equal exactly for the same agent."""

    @property
    def agent_name(self) -> str: ...

    def depth(self) -> int:
        """How many frames there are, or a number that rises and falls with that. It is cheap."""

    def frame(self) -> Activation:
        """The innermost one. It is cheap."""

    def frames(self) -> Sequence[Activation]:
        """Innermost first."""


class Probes(Protocol):
    """Arming may be changed from any thread at any time, and holds at once for running code."""

    @property
    def sites(self) -> Sequence[Site]:
        """In the order of the engine's sources, and by offset. A site's number is its index."""

    def listen(self, listener: Callable[[Visit], None]) -> None:
        """The listener may block, or raise Halted to abandon the running code there and then."""

    def arm(self, site: int, only: Filter | None = None) -> None: ...

    def disarm(self, site: int) -> None: ...

    def arm_after(self, site: int, armed: bool) -> None:
        """Visit the site again when it has run, if it has no block and control goes on after it."""

    def is_dead(self, agent: object) -> bool: ...

    def end_slice(self) -> SliceResult | None:
        """During a visit: make the `repeat` in progress, if any, end after this step.

        Gives what it has done before this step.
        """

    def post_mortem(self) -> Sequence[Activation]:
        """The frames at the error that ended the last `run` or `repeat` to have failed."""


class ExternalInputs(Protocol):
    """Answers `EXTERNAL_READS`. `details` are the primitive's inputs.

    `usual` gives the answer of a headless NetLogo, or raises its error. For `every` it is whether
    the block is due; as in BehaviorSpace, each step forgets when blocks last ran. Both methods may
    raise Halted.
    """

    def read(self, name: str, details: Sequence[Value], usual: Callable[[], Value]) -> Value: ...

    def peek(self, name: str, details: Sequence[Value], usual: Callable[[], Value]) -> Value:
        """For code that is only observed."""


def index_of_choice(answer: Value, details: Sequence[Value]) -> int:
    """For `user-one-of`. An engine reports its own item, as a table has no way back from a copy."""
    choices = cast(list[Value], details[1])
    return next(index for index, choice in enumerate(choices) if choice is answer)
