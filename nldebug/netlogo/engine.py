"""The seam between the NetLogo target and whatever runs NetLogo code.

An engine is one freshly opened model: compiled, its widgets' values set, `startup` not yet run.
One thread makes every call, except `halt`.

Code is given as text and runs as the observer. An engine compiles each text once. `arguments`
are extra variables that the code can read: values cross as data, never as pasted text.

Errors: code that does not compile raises BadInput, with NetLogo's message, led by `file:line: `
when the fault is in the model's own code. A runtime error raises
ModelError, whose stack holds the model's procedures. After ModelError or Halted the world is as
the code left it, and the engine stays usable.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Protocol

from nldebug.errors import Failure
from nldebug.netlogo.files.model import WidgetCode
from nldebug.netlogo.language.declarations import Declarations
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import Arguments, Value, ValueHandle
from nldebug.netlogo.slices import Plan, SliceResult
lazy from nldebug.debugger.capabilities import Snapshot
lazy from nldebug.netlogo.probing import ExternalInputs, Probes
lazy from nldebug.netlogo.world_view import WorldReader


class Engine(Protocol):
    """One compiled model and its world, on real NetLogo or on the built-in engine."""

    @property
    def name(self) -> Literal["netlogo", "builtin"]: ...

    @property
    def version(self) -> str:
        """The NetLogo whose run this is, such as `6.4.0`."""

    @property
    def sources(self) -> Sequence[Source]:
        """The code that was compiled: the model's, then its included files."""

    @property
    def declarations(self) -> Declarations: ...

    @property
    def ticks(self) -> float | None:
        """None until `reset-ticks`."""

    def is_reporter(self, word: str) -> bool:
        """Whether a lower-case word is a reporter, variable or constant in this model."""

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None:
        """Raise BadInput unless the code compiles."""

    def check_syntax(self, reporter: str) -> None:
        """As `compile`, for a reporter that may never be evaluated."""

    def report_plot_errors(self, listener: Callable[[WidgetCode, Failure], None]) -> None:
        """Called once. The listener hears of compiler errors at once, and of each later failure.

        As in NetLogo, code that does not compile is passed over. A failure ends only that run of
        the code, which runs again at the next update.
        """

    def run(self, commands: str, arguments: Arguments = ...) -> None:
        """Run commands with the run's own generator."""

    def observe(self, reporter: str, arguments: Arguments = ...) -> Value:
        """Evaluate a reporter with a copy of the run's generator."""

    def hold(self, reporter: str, arguments: Arguments = ...) -> ValueHandle:
        """As `observe`, but leave the value in the engine's own form."""

    def repeat(
        self,
        plan: Plan,
        saved_values: Sequence[ValueHandle | None],
        steps: int | None,
        wall_seconds: float,
    ) -> SliceResult:
        """Take at least one step, and more until a limit or an unsettled step.

        Go stops as a forever button does: by `stop` in the code itself or in a procedure that it
        calls directly, as its last command. That step counts. Each guard and sample is evaluated
        with its own copy of the generator.
        """

    def label(self, run_number: int, experiment: str, updates_plots: bool) -> None:
        """Set what the `behaviorspace-` reporters give, and whether `tick` updates the plots."""

    def renew(self) -> bool:
        """Become as freshly opened, if that is cheaper than opening. False if it did not."""

    def probes(self) -> Probes:
        """Asked for once, if at all, and before any of the model's code has run."""

    def connect(self, external_inputs: ExternalInputs) -> None:
        """Called once, before `probes`."""

    def mute(self, muted: bool) -> None:
        """While muted, `file-*`, `export-*` and `csv:to-file` change no file. They can read.

        `export_world` still writes. A file that was opened for writing while muted is appended to
        afterwards.
        """

    def flush_files(self) -> None:
        """Bring what the model wrote to its files. Raises WriteFailed, once, if some was lost."""

    def close_files(self) -> None:
        """As `flush_files`, and let go of them. To the model they are still open."""

    def snapshot(self) -> Snapshot | None:
        """Between steps: all that decides the rest of the run, plots and open files included."""

    def restore(self, snapshot: Snapshot) -> None:
        """One of this engine's own, also after an error, a halt or `close`."""

    def world_reader(self) -> WorldReader: ...

    def export_world(self, path: Path) -> None: ...

    def halt(self) -> None:
        """From any thread: make the code that is running, if any, raise Halted."""

    def close(self) -> None:
        """Release the model, and close the files that it left open."""
