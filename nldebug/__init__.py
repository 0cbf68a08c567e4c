"""A debugger for simulations. Start at `nldebug.open`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nldebug.api import open, replay
    from nldebug.comparing.api import compare
    from nldebug.comparing.verdicts import Comparison
    from nldebug.debugger.events import (
        Breakpoint,
        Event,
        Hit,
        Intervention,
        Notice,
        Output,
        Sampled,
        Status,
        Stop,
    )
    from nldebug.debugger.session import RunFailed, Session
    from nldebug.debugger.target import Entity, Table
    from nldebug.debugger.user import Mouse, Question, User
    from nldebug.errors import (
        BadInput,
        Failure,
        Frame,
        Halted,
        ModelError,
        NldebugError,
        Unsupported,
    )
    from nldebug.experiments.api import ExperimentFailed, experiment
    from nldebug.netlogo.language.values import Agent, AgentSet, Opaque

# Loaded when used, so that the command can catch a Ctrl-C that comes as it starts.
_NAMES_BY_MODULE = {
    "api": "open replay",
    "comparing.api": "compare",
    "comparing.verdicts": "Comparison",
    "debugger.events": "Breakpoint Event Hit Intervention Notice Output Sampled Status Stop",
    "debugger.session": "RunFailed Session",
    "debugger.target": "Entity Table",
    "debugger.user": "Mouse Question User",
    "errors": "BadInput Failure Frame Halted ModelError NldebugError Unsupported",
    "experiments.api": "ExperimentFailed experiment",
    "netlogo.language.values": "Agent AgentSet Opaque",
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names.split():
            return getattr(import_module(f"nldebug.{module}"), name)
    raise AttributeError(f"module 'nldebug' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "Agent",
    "AgentSet",
    "BadInput",
    "Breakpoint",
    "Comparison",
    "Entity",
    "Event",
    "ExperimentFailed",
    "Failure",
    "Frame",
    "Halted",
    "Hit",
    "Intervention",
    "ModelError",
    "Mouse",
    "NldebugError",
    "Notice",
    "Opaque",
    "Output",
    "Question",
    "RunFailed",
    "Sampled",
    "Session",
    "Status",
    "Stop",
    "Table",
    "Unsupported",
    "User",
    "compare",
    "experiment",
    "open",
    "replay",
]
