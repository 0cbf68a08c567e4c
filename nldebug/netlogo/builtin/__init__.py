"""The built-in engine: NetLogo compiled to Python, with NetLogo's exact run for a seed."""

from nldebug.netlogo.builtin.engine import BuiltinEngine

__all__ = ["BuiltinEngine"]
