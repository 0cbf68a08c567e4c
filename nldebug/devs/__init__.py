"""Dynamic-structure DEVS: PythonPDEVS's modelling API, a kernel, and a target for the debugger."""

from nldebug.devs.kernel.model import AtomicDEVS, CoupledDEVS
from nldebug.devs.kernel.simulator import Simulator
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Port

__all__ = ["INFINITY", "AtomicDEVS", "CoupledDEVS", "DEVSException", "Port", "Simulator"]
