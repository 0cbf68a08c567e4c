"""Dynamic-structure DEVS: PythonPDEVS's modelling API, a kernel, and a target for the debugger."""

from nldebug.devs.model import AtomicDEVS, CoupledDEVS
from nldebug.devs.simulator import Simulator
from nldebug.devs.structure import INFINITY, DEVSException, Port

__all__ = ["INFINITY", "AtomicDEVS", "CoupledDEVS", "DEVSException", "Port", "Simulator"]
