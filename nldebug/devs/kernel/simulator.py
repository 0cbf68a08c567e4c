"""PythonPDEVS's `Simulator`, for experiment scripts and for simulations nested in a model."""

import random
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from nldebug.devs.kernel.model import BaseDEVS, node_of
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import INFINITY

loading: ContextVar[bool] = ContextVar("loading", default=False)
"""While the debugger runs a script, `simulate` hands the model over to it."""

# These tune PythonPDEVS or spread it over a cluster, and do not change what a model does.
_WITHOUT_EFFECT = (
    "setDSDEVS",
    "setScheduler",
    "setStateSaving",
    "setMessageCopy",
    "setMemoization",
    "setTerminationModel",
    "setShowProgress",
    "setGVTInterval",
    "setLogging",
    "setAllowLocalReinit",
    "setFetchAllAfterSimulation",
    "setRemoveTracers",
)


class HandOver(BaseException):
    """Ends a script at its first `simulate`."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator


class Simulator:
    """A model and the settings to run it with."""

    def __init__(self, model: BaseDEVS) -> None:
        node_of(model)
        self.model: Any = model
        self.classic = getattr(model, "classic", False) is True
        self.has_mode = isinstance(getattr(model, "classic", None), bool)
        """Whether the modeller chose classic or parallel DEVS."""
        self.ignored: dict[str, None] = {}
        """Settings that were asked for, and whose effect the modeller will miss."""
        self._end_time = INFINITY
        self._end_condition: Callable[[tuple[float, int], Any], Any] | None = None
        self._kernel: Kernel | None = None
        model.simSettings(self)

    def setClassicDEVS(self, classicDEVS: bool = True) -> None:
        self.classic = classicDEVS
        self.has_mode = True

    def setTerminationTime(self, time: float) -> None:
        self._end_time = float(time)
        self._end_condition = None

    def setTerminationCondition(self, condition: Callable[[tuple[float, int], Any], Any]) -> None:
        self._end_time = INFINITY
        self._end_condition = condition

    def setModelState(self, model: BaseDEVS, new_state: Any) -> None:
        self.setModelAttribute(model, "state", new_state)

    def setModelStateAttr(self, model: Any, attr: str, value: Any) -> None:
        setattr(model.state, attr, value)
        self._restart(model)

    def setModelAttribute(self, model: BaseDEVS, attr: str, value: Any) -> None:
        setattr(model, attr, value)
        self._restart(model)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if not name.startswith("set"):
            raise AttributeError(f"nldebug's Simulator has no {name!r}")
        if not name.startswith(_WITHOUT_EFFECT):
            self.ignored[name] = None
        return lambda *arguments, **keywords: None

    def kernel(self) -> Kernel:
        """The kernel for these settings. Whoever first asks for it must start it."""
        if self._kernel is None:
            self._kernel = Kernel(self.model, self.classic)
        self._kernel.end_time = self._end_time
        self._kernel.end_condition = self._end_condition
        return self._kernel

    def simulate(self) -> None:
        """Run to the end. After a later termination time is set, it carries on from there."""
        if loading.get():
            raise HandOver(self)
        kernel = self.kernel()
        if kernel.root.kernel is None:
            kernel.start()
        kernel.run(INFINITY, sys.maxsize)
        if kernel.end_time < INFINITY:
            kernel.scheduler.idle_until(kernel.end_time)

    def _restart(self, model: BaseDEVS) -> None:
        node = node_of(model)
        if node.kernel is not None and node.children is None:
            node.kernel.restart(node)


class RandomGenerator:
    """A generator whose whole state is one number, so that it is cheap to keep in a state."""

    def __init__(self, seed: Any) -> None:
        self.seed = seed

    def random(self) -> float:
        source = random.Random(self.seed)
        value = source.random()
        self.seed = source.random()
        return value

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def copy(self) -> RandomGenerator:
        return RandomGenerator(self.seed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RandomGenerator) and self.seed == other.seed

    def __hash__(self) -> int:
        return hash(self.seed)
