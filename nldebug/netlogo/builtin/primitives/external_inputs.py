"""What a run reads that its seed does not decide: the clock, the mouse, the user, and files."""

import time
from collections.abc import Callable
from functools import partial

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.conversion import to_logo, to_python
from nldebug.netlogo.builtin.primitives.files import resolved
from nldebug.netlogo.builtin.primitives.registry import form, template
from nldebug.netlogo.builtin.runtime.errors import fail
from nldebug.netlogo.builtin.runtime.model_io import new_seed
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.probing import index_of_choice


def read(
    world: World, name: str, usual: Callable[..., Logo], in_model: bool, *inputs: Logo
) -> Logo:
    """`usual` takes the world and the inputs, and gives the answer of a headless NetLogo."""
    model_io = world.model_io
    if model_io.external_inputs is None:
        return usual(world, *inputs)
    # Real NetLogo compiles a plot's own code out of our reach, and replay files serve both engines.
    only_looks = model_io.is_observed or (not in_model and world.rng is world.plot_rng)
    ask = model_io.external_inputs.peek if only_looks else model_io.external_inputs.read
    details = [to_python(each) for each in inputs]
    answer = ask(name, details, lambda: to_python(usual(world, *inputs)))
    if name == "user-one-of":
        return inputs[1][index_of_choice(answer, details)]
    return to_logo(world, answer)


def _declare(name: str, signature: str, usual: Callable[..., Logo]) -> None:
    @form(name, signature)
    def emit(e: Emitter, node: Node) -> Code:
        in_model = bool(e.procedure.name)
        call = e.call(read, "w", repr(name), e.use(usual), in_model, *e.inputs(node))
        if not node.type:
            e.line(call)
        return Code(call, node.type)


def _always(answer: Logo, *_: Logo) -> Logo:
    return answer


def _no_user(*_: Logo) -> Logo:
    fail("You can't get user input headless.")


def _timer(world: World) -> float:
    return int((time.monotonic() - world.timer_start) * 1000) / 1000


def _date_and_time(world: World) -> str:
    now = time.time()
    return time.strftime(f"%I:%M:%S.{int(now % 1 * 1000):03} %p %d-%b-%Y", time.localtime(now))


def _file_exists(world: World, filename: str) -> bool:
    return world.model_io.files.exists(resolved(world, filename))


_declare("timer", "-> number", _timer)
_declare("date-and-time", "-> string", _date_and_time)
_declare("new-seed", "-> number", lambda _: float(new_seed()))
_declare("file-exists?", "string -> boolean", _file_exists)
_declare("mouse-down?", "-> boolean", partial(_always, False))
_declare("mouse-inside?", "-> boolean", partial(_always, False))
_declare("mouse-xcor", "-> number", partial(_always, 0.0))
_declare("mouse-ycor", "-> number", partial(_always, 0.0))
_declare("user-message", "any", partial(_always, True))
_declare("user-input", "any* -> string", _no_user)
_declare("user-one-of", "any list -> any", _no_user)
_declare("user-yes-or-no?", "any -> boolean", _no_user)
_declare("user-file", "-> string|boolean", _no_user)
_declare("user-new-file", "-> string|boolean", _no_user)
_declare("user-directory", "-> string|boolean", _no_user)
template("reset-timer", "", "w.timer_start = {monotonic}()", time.monotonic)
template("__nano-time", "-> number", "w.model_io.nanoseconds()")


def is_due(world: World, place: int, agent: Logo, in_model: bool, seconds: float) -> Logo:
    """For `every`. NetLogo times it for each job, so the first visit in a job always counts."""

    def usual(*_: Logo) -> bool:
        times = world.last_times.setdefault(agent, {})
        now = time.monotonic()
        due = place not in times or now >= times[place] + seconds
        if due:
            times[place] = now
        return due

    return read(world, "every", usual, in_model, seconds)
