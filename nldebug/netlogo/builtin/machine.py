"""One run of a compiled model: its functions, bound to its world."""

import sys
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import FrameType, TracebackType
from typing import Any

from nldebug.errors import Failure, Frame, Unsupported
from nldebug.netlogo.builtin.compiler.emitter import STOPPED
from nldebug.netlogo.builtin.compiler.listing import Site
from nldebug.netlogo.builtin.compiler.program import SNIPPET, Program
from nldebug.netlogo.builtin.runtime.agents import Agent
from nldebug.netlogo.builtin.runtime.errors import CAUGHT, message_of
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.lexer import MissingFeature
from nldebug.netlogo.builtin.types import KIND_NAMES, OBSERVER, Logo
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.files.model import Pen, Plot, WidgetCode, plot_code
from nldebug.netlogo.model_files import Origin

Function = Callable[..., Logo]
"""Takes the running agent, the agent that asked it, and the inputs."""

_DEEPEST_STACK = 100


def refusal(error: MissingFeature) -> Unsupported:
    token = error.token
    place = f"{token.source.place(token.offset)}: " if token.source else ""
    return Unsupported(f"{place}The built-in engine does not support {error}.")


class Machine:
    """A program's functions, loaded into a namespace whose globals refer to one world."""

    def __init__(self, program: Program, world: World) -> None:
        self.program = program
        self.namespace: dict[str, Any] = {"HALT": False, "USE_CAREFUL": False, "M": self}
        self._is_armed = False
        self._signalling = threading.Lock()
        self._installed = self._known_names = 0
        self.broken_plot_code: dict[str, Failure] = {}
        """What does not compile, and is passed over."""
        self.plot_listener: Callable[[WidgetCode, Failure], None] = lambda _code, _failure: None
        self._function = lru_cache(maxsize=2000)(self._load)
        self.bind(world)

    def bind(self, world: World) -> None:
        """Make all compiled code work on this world. Call it while none is running."""
        self.world = world
        self.namespace |= {f"B{breed.index}": breed for breed in world.breeds}
        self.namespace |= {"w": world, "G": world.observer}

    def set_halting(self, halting: bool) -> None:
        with self._signalling:
            self.namespace["HALT"] = self.world.model_io.halting = halting
            self.namespace["USE_CAREFUL"] = halting or self._is_armed

    def set_armed(self, armed: bool) -> None:
        with self._signalling:
            self._is_armed = armed
            self.namespace["USE_CAREFUL"] = armed or self.namespace["HALT"]

    def function(
        self, text: str, reporter: bool, kind: int = OBSERVER, parameters: tuple[str, ...] = ()
    ) -> Function:
        """Compiled code. Compiling more can outdate it, so ask anew for it after that."""
        program = self.program
        if self._installed != len(program.revisions):
            self.catch_up()
        return self._function(text, reporter, kind, parameters, program.epoch)[0]

    def _load(
        self, text: str, reporter: bool, kind: int, parameters: tuple[str, ...], epoch: int
    ) -> tuple[Function, object]:
        with self.program.lock:
            try:
                unit = self.program.snippet(text, reporter, kind, parameters)
            except MissingFeature as error:
                raise refusal(error) from None
            self.catch_up()
        exec(unit.code, self.namespace)
        return self.namespace.pop(SNIPPET), unit

    def catch_up(self) -> None:
        program = self.program
        with program.lock:
            if self._known_names != len(program.names):
                self.namespace |= program.names
            for unit in program.revisions[self._installed :]:
                exec(unit.code, self.namespace)
            self._installed = len(program.revisions)
            self._known_names = len(program.names)

    def plot_tick(self) -> None:
        if self.world.updates_plots:
            self.run_plots(False)

    def run_plots(self, setup: bool) -> None:
        """As in a headless NetLogo, an error in a plot's code only ends that code."""
        world = self.world
        current = world.plot
        rng = world.rng
        try:
            for plot in world.plots:
                world.plot = plot
                if self._stops(plot.declared, None, setup):
                    continue
                current_pen = plot.pen
                for pen in plot.pens[:]:
                    if pen.declared:
                        plot.pen = pen
                        self._stops(plot.declared, pen.declared, setup)
                plot.pen = current_pen
        finally:
            world.plot = current
            world.rng = rng

    def _stops(self, plot: Plot, pen: Pen | None, is_setup: bool) -> bool:
        part = pen or plot
        text = part.setup if is_setup else part.update
        if not text or text in self.broken_plot_code:
            return False
        world = self.world
        world.rng = world.plot_rng
        try:
            function = self.function(to_utf16(text), False)
            return bool(function(world.observer, world.observer) == STOPPED)
        except CAUGHT as error:
            self.plot_listener(plot_code(plot, pen, is_setup), self.failure(error))
            return False

    def site_of(self, frame: FrameType, instruction: int) -> Site | None:
        """Where a Python frame is in the model's code; None for the engine's own frames."""
        unit = self.program.units.get(frame.f_code.co_filename)
        return unit.site_at(frame.f_code, instruction) if unit else None

    def sites(self, frame: FrameType | None) -> Iterator[Site]:
        """The sites of a running frame and of its callers."""
        while frame:
            if site := self.site_of(frame, frame.f_lasti):
                yield site
            frame = frame.f_back

    def here(self) -> Origin:
        """The innermost statement of the model's procedures that is running."""
        for site in self.sites(sys._getframe()):
            token = site.node.token
            if site.routine and token.source:
                file = token.source.name
                line = token.source.line_at(token.offset)
                stack = (Frame(from_utf16(site.routine), file, line),)
                return partial(Failure, file=file, line=line, stack=stack)
        return Failure

    def failure(self, error: BaseException) -> Failure:
        message = from_utf16(message_of(error))
        trace: list[TracebackType] = []
        step = error.__traceback__
        while step:
            trace.append(step)
            step = step.tb_next
        agent = None
        stack = []
        for step in reversed(trace):
            if site := self.site_of(step.tb_frame, step.tb_lasti):
                agent = agent or _agent_name(step.tb_frame.f_locals.get(site.agent))
                source = site.node.token.source
                offset = site.node.token.offset
                if site.routine and source:
                    stack.append(
                        Frame(from_utf16(site.routine), source.name, source.line_at(offset))
                    )
                if len(stack) == _DEEPEST_STACK:
                    break
        file, line = (stack[0].file, stack[0].line) if stack else (None, None)
        return Failure(message, file, line, agent or "observer", tuple(stack))


def agent_name(agent: Logo) -> str:
    return f"a dead {kind_name(agent)}" if agent.id < 0 else from_utf16(str(agent))


def kind_name(agent: Logo) -> str:
    return from_utf16(agent.breed.singular) if hasattr(agent, "breed") else KIND_NAMES[agent.kind]


def _agent_name(agent: object) -> str:
    return agent_name(agent) if isinstance(agent, Agent) else "observer"
