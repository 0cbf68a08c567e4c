"""Whether a model is simulated as classic or as parallel DEVS."""

from collections.abc import Iterator

from nldebug.debugger.target import Launch
from nldebug.devs.kernel.model import BaseDEVS, CoupledDEVS
from nldebug.devs.kernel.simulator import Simulator
from nldebug.devs.loading.imports import Modules
from nldebug.errors import BadInput


def choose_mode(simulator: Simulator, launch: Launch, modules: Modules) -> None:
    """An option decides, or else the model. With neither, a model with `select` is refused."""
    if launch.classic or launch.parallel:
        simulator.setClassicDEVS(launch.classic)
    if simulator.has_mode or not launch.asks_for_mode:
        return
    for kind in _coupled_classes(simulator.model, modules):
        owner = next(each for each in kind.__mro__ if "select" in vars(each))
        if not owner.__module__.startswith("nldebug.") and callable(kind.select):
            raise BadInput(
                f"{owner.__name__} defines select, which only classic DEVS calls, and nothing "
                "gives the mode. Give --classic or --parallel, or write `classic = True` or "
                f"`classic = False` in {type(simulator.model).__name__}."
            )


def _coupled_classes(root: BaseDEVS, modules: Modules) -> Iterator[type[CoupledDEVS]]:
    """Those in the model, and if its structure can change, those that could join it."""
    kinds = dict.fromkeys(type(node.model) for node in root._devs.walk())
    if any(kind.modelTransition is not BaseDEVS.modelTransition for kind in kinds):
        for module in modules.loaded():
            kinds |= {each: None for each in vars(module).values() if isinstance(each, type)}
    return (kind for kind in kinds if issubclass(kind, CoupledDEVS))
