"""A debugger for simulations. Start at `nldebug.open`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nldebug.api import open, replay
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
from nldebug.errors import BadInput, Failure, Frame, Halted, ModelError, NldebugError, Unsupported
from nldebug.netlogo.values import Agent, AgentSet, Opaque

if TYPE_CHECKING:
    from nldebug.comparing.api import compare
    from nldebug.comparing.verdicts import Comparison
    from nldebug.experiments.api import ExperimentFailed, experiment

_LOADED_WHEN_USED = {
    "compare": "comparing.api",
    "Comparison": "comparing.verdicts",
    "experiment": "experiments.api",
    "ExperimentFailed": "experiments.api",
}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_WHEN_USED:
        raise AttributeError(f"module 'nldebug' has no attribute {name!r}")
    return getattr(import_module(f"nldebug.{_LOADED_WHEN_USED[name]}"), name)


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
