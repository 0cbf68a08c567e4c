"""What an experiment asks to learn whether the seed decides a run."""

import pickle
from collections.abc import Sequence

from nldebug.devs.debugging import randomness
from nldebug.devs.target.rewinding import Rewinding
lazy from nldebug.devs.debugging import fixed_seeds


class Seeding(Rewinding):
    """The protocol `Seeds` for DEVS."""

    def may_fix_seed(self) -> bool:
        return self._file.path.suffix.lower() == ".py" and fixed_seeds.may_fix_seed(self._file.path)

    def reset_finding_seeds(self) -> Sequence[str]:
        with fixed_seeds.watching() as calls:
            self.reset()
        return [f"{name}() at {place}" for place, name in calls.items()]

    def may_vary_later(self, expressions: Sequence[str]) -> bool:
        return True  # Any library could draw on a global generator.

    def world_digest(self) -> str:
        own = self._stage.randomness
        self._stage.randomness = randomness.neutral()
        try:
            return self.digest()
        finally:
            self._stage.randomness = own

    def generator_states(self) -> Sequence[object]:
        state = self._stage.randomness
        assert state is not None
        return state.python, pickle.dumps(state.numpy), state.entropy
