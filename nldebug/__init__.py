"""A debugger for simulations. Start at `nldebug.open`."""

# Loaded when used, so that the command can catch a Ctrl-C that comes as it starts.
lazy from nldebug.api import open, replay
lazy from nldebug.comparing.api import compare
lazy from nldebug.comparing.verdicts import Comparison
lazy from nldebug.debugger.events import (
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
lazy from nldebug.debugger.session import RunFailed, Session
lazy from nldebug.debugger.target import Entity, Table
lazy from nldebug.debugger.user import Mouse, Question, User
lazy from nldebug.errors import (
    BadInput,
    Failure,
    Frame,
    Halted,
    ModelError,
    NldebugError,
    Unsupported,
)
lazy from nldebug.experiments.api import ExperimentFailed, experiment
lazy from nldebug.netlogo.language.values import Agent, AgentSet, Opaque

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
