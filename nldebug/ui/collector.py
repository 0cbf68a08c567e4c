"""When Python looks through all its objects for garbage, which stops every thread.

With 100,000 agents that takes 150 ms. Python would do it whenever enough objects had been made,
however few were left. Here it is done after setup, and when the objects have doubled.
"""

import gc
import sys

NEVER = 2**30


class Collector:
    def __init__(self) -> None:
        self._usual = gc.get_threshold()
        self._blocks = sys.getallocatedblocks()
        gc.set_threshold(*self._usual[:2], NEVER)

    def settle(self) -> None:
        """Later collections skip what there is now, also JPype's after each of Java's."""
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._blocks = sys.getallocatedblocks()

    def collect_if_grown(self) -> None:
        if sys.getallocatedblocks() > 2 * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()

    def close(self) -> None:
        gc.unfreeze()
        gc.set_threshold(*self._usual)
