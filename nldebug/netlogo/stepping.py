"""Where `step`, `next` and `finish` end."""

from nldebug.debugger.statements import Motion
from nldebug.netlogo.probing import Probes, Visit


class Aim:
    """A motion from one visit, or from between steps. It is shown every visit from there on."""

    def __init__(self, motion: Motion, origin: Visit | None, probes: Probes) -> None:
        self._motion, self._probes = motion, probes
        self._agent = origin.agent if origin else None
        self._depth = origin.depth() if origin else 0
        self._stack = {frame.agent for frame in origin.frames()} if origin else set()
        self._is_first = True
        self._has_left = False

    def ends_at(self, visit: Visit) -> bool:
        if self._agent is None:
            return True
        kind, is_first, self._is_first = self._motion.kind, self._is_first, False
        if not self._has_left:
            depth = visit.depth()
            if kind == "step" and is_first and depth > self._depth:
                return True
            self._has_left = kind == "step" or depth < self._depth + (kind == "next")
        if not self._has_left:
            return False
        if not self._motion.follow or visit.agent == self._agent:
            return True
        if kind == "finish":
            return visit.agent_name in self._stack
        return self._probes.is_dead(self._agent)

    def step_ended(self) -> None:
        """Whatever it was inside has ended too."""
        self._has_left = True
