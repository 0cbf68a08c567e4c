"""An exception, told in the modeller's terms: which model, which phase, when, and their stack."""

from pathlib import Path
from traceback import walk_tb

from nldebug.devs.kernel import phases, registry
from nldebug.devs.kernel.model import BaseDEVS, uninitialised
from nldebug.devs.kernel.phases import PHASES
from nldebug.devs.kernel.rules import TimeStandsStill
from nldebug.devs.kernel.structure import DEVSException, Node, Port
from nldebug.devs.loading.imports import without_prefix
from nldebug.errors import Failure, Frame, number_text

MODEL_FAULTS = (Exception, SystemExit)
_OURS = Path(__file__).parents[2]
_KERNEL = (phases.__file__, registry.__file__)


def failure_of(error: BaseException, time: float | None = None) -> Failure:
    stack: list[Frame] = []
    phase = None
    culprit = None
    if isinstance(error, TimeStandsStill):
        culprit = error.node
    for frame, line in walk_tb(error.__traceback__):
        code = frame.f_code
        if code.co_filename in _KERNEL and not stack:
            phase = code.co_name if code.co_name in PHASES else phase
            if isinstance(node := frame.f_locals.get("node"), Node):
                culprit = node
        elif _is_modellers(code.co_filename):
            stack.insert(0, Frame(code.co_qualname, code.co_filename, line))
    message = without_prefix(_message(error, culprit))
    if phase is not None and time is not None and not isinstance(error, TimeStandsStill):
        message += f" (phase {phase}, time {number_text(time)})"
    place = next((f for f in stack if "site-packages" not in (f.file or "")), Frame(""))
    return Failure(message, place.file, place.line, culprit.path if culprit else None, tuple(stack))


def _is_modellers(file: str) -> bool:
    return not (Path(file).is_relative_to(_OURS) or file.startswith("<") or "contextlib" in file)


def _message(error: BaseException, culprit: Node | None) -> str:
    if isinstance(error, DEVSException):
        return str(error)
    owner = getattr(error, "obj", None)
    if isinstance(owner, BaseDEVS) and not hasattr(owner, "_devs"):
        return uninitialised(owner)
    message = f"{type(error).__name__}: {error}"
    hint = None if culprit is None else _hint(error, culprit)
    return message if hint is None else f"{message}. {hint}"


def _hint(error: BaseException, culprit: Node) -> str | None:
    """For the mistakes that everyone makes once."""
    model = culprit.model
    inputs = culprit.inputs or {}
    if "NoneType" in str(error) and getattr(model, "state", 0) is None:
        return "Its state is None: does every transition return the new state?"
    is_arithmetic = isinstance(error, TypeError) and "operand" in str(error)
    if is_arithmetic and "NoneType" in str(error) and getattr(model, "elapsed", 0) is None:
        return "In an internal transition, elapsed is None: use timeAdvance() for it."
    if isinstance(error, KeyError) and error.args and inputs:
        key = error.args[0]
        arrived = ", ".join(str(port.name) for port in inputs)
        if isinstance(key, Port):
            return f"Its inputs hold only the ports at which something arrived: {arrived}."
        if any(isinstance(key, str) and key == port.name for port in culprit.ports):
            return "The keys of its inputs are ports, not their names."
    is_parallel = culprit.kernel is not None and not culprit.kernel.classic
    if is_parallel and any(bag is getattr(error, "obj", None) for bag in inputs.values()):
        return "In parallel DEVS an input is a list. If this is a classic model, pass --classic."
    return None
