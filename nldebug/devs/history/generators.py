"""A digest that keeps a model's own random generators apart from the rest of its state."""

import _random
import pickle
import random
from typing import Any

from numpy.random import BitGenerator, RandomState, SeedSequence

from nldebug.devs.history.digests import Digest
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.simulator import RandomGenerator


class DigestWithoutGenerators(Digest):
    """Leaves generators out of the hash, and collects their states.

    A generator that is never drawn on makes no difference to a run, whatever its seed.
    """

    def __init__(self, kernel: Kernel, hidden_state: HiddenState, randomness: Any) -> None:
        self.generators: set[bytes] = set()
        """The states that the text leaves out."""
        super().__init__(kernel, hidden_state, randomness)

    def _variables(self, holder: Any) -> dict[str, Any]:
        return self._hidden_state.held(holder) or {}

    def _reduced(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
            self.generators.add(pickle.dumps(_random.Random.getstate(value)))
            return type(value), vars(value)
        if isinstance(value, RandomGenerator):
            self.generators.add(pickle.dumps(value.seed))
        elif isinstance(value, BitGenerator | RandomState | SeedSequence):
            self.generators.add(pickle.dumps(value))
        else:
            return super()._reduced(value)
        return (type(value),)
