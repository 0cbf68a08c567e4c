"""Stopping inside a step, written once over an engine's probes."""
