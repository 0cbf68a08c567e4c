"""The formalism: the modelling API and the simulator. It knows nothing of the debugger."""
