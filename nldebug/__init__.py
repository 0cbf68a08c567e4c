"""A debugger for simulations. Start at `nldebug.open`."""

from nldebug.api import open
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
from nldebug.errors import BadInput, Failure, Frame, Halted, ModelError, NldebugError, Unsupported
from nldebug.netlogo.values import Agent, AgentSet, Opaque

__all__ = [
    "Agent",
    "AgentSet",
    "BadInput",
    "Breakpoint",
    "Entity",
    "Event",
    "Failure",
    "Frame",
    "Halted",
    "Hit",
    "Intervention",
    "ModelError",
    "NldebugError",
    "Notice",
    "Opaque",
    "Output",
    "RunFailed",
    "Sampled",
    "Session",
    "Status",
    "Stop",
    "Table",
    "Unsupported",
    "open",
]
