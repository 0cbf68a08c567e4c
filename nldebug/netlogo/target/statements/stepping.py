"""Where `step`, `next` and `finish` end."""

from collections import Counter

from nldebug.debugger.statements import StepRequest
from nldebug.netlogo.probing import Filter, Probes, Visit
from nldebug.netlogo.target.statements.locations import Places

VISITS_BEFORE_PRUNING = 200
"""Visits. A step request that takes more begins to do without the sites that cannot end it."""


class StepPlan:
    """Decides, visit by visit, where a step request ends. With no origin, it ends at the first."""

    def __init__(
        self, request: StepRequest, origin: Visit | None, probes: Probes, places: Places
    ) -> None:
        self._request = request
        self._probes = probes
        self._places = places
        self._agent = origin.agent if origin else None
        self._depth = origin.depth() if origin else 0
        frames = origin.frames() if origin else ()
        self._stack = {frame.agent for frame in frames}
        self._procedures = {frame.procedure for frame in frames}
        self._outer_sites = {frame.site for frame in frames[1:]}
        self._needed: set[int] = set()
        self._visits = 0
        self._passed_by: Counter[int] = Counter()
        name = origin.agent_name if origin else "nobody"
        self._is_followed = Filter(f"self = {name} or {name} = nobody", False, False)
        self.has_left = False
        """Whether the statement, or for `finish` the frame, is over."""

    def ends_at(self, visit: Visit) -> bool:
        if self._agent is None:
            return True
        self._visits += 1
        kind = self._request.kind
        is_first = self._visits == 1
        if not self.has_left:
            depth = visit.depth()
            if kind == "step" and is_first and depth > self._depth:
                return True
            is_back_at_depth = kind == "next" and depth == self._depth
            self.has_left = kind == "step" or depth < self._depth or is_back_at_depth
        if not self.has_left:
            return False
        if not self._request.follow or visit.agent == self._agent:
            return True
        if kind == "finish":
            return visit.agent_name in self._stack
        return self._probes.is_dead(self._agent)

    def can_skip(self, visit: Visit) -> bool:
        """Whether this site lies within what is stepped over, so that it cannot be the way out."""
        if self.has_left or self._visits < VISITS_BEFORE_PRUNING or visit.site in self._needed:
            return False
        if self._places.sites[visit.site].procedure not in self._procedures:
            return True
        asker = self._places.asker(visit.site)
        if asker is not None and asker not in self._outer_sites:
            return True
        self._needed.add(visit.site)
        return False

    def filter_for(self, visit: Visit) -> Filter | None:
        """For a site that many others have passed while the followed agent is awaited."""
        if not self.has_left or self._request.kind == "finish":
            return None
        self._passed_by[visit.site] += 1
        return (
            self._is_followed if self._passed_by[visit.site] % VISITS_BEFORE_PRUNING == 0 else None
        )

    def step_ended(self) -> None:
        """Whatever it was inside has ended too."""
        self.has_left = True
