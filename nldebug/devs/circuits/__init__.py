"""Digital and analog circuits, whose components compute in two phases, as DEVS models."""

from nldebug.devs.circuits.circuit import Circuit
from nldebug.devs.circuits.components import Branch, Digital
from nldebug.devs.circuits.library import (
    And,
    Capacitor,
    Clock,
    Diode,
    FlipFlop,
    Gate,
    Nand,
    Nor,
    Not,
    Or,
    Resistor,
    Source,
    Xor,
)

__all__ = [
    "And",
    "Branch",
    "Capacitor",
    "Circuit",
    "Clock",
    "Digital",
    "Diode",
    "FlipFlop",
    "Gate",
    "Nand",
    "Nor",
    "Not",
    "Or",
    "Resistor",
    "Source",
    "Xor",
]
