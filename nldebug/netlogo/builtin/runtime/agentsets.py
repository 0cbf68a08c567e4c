"""Agentsets: fixed ones, and those that follow births and deaths."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.ordered_agents import FEW

BY_KEY = attrgetter("key")


class AgentSet:
    """A fixed list of agents, some of which may have died since. The list is never changed."""

    __slots__ = ("_deaths", "_living", "_lookup", "agents", "kind", "name")
    _living: list[Any]
    """As of the world's count of `_deaths`."""

    def __init__(self, kind: int, agents: list[Any], name: str | None = None) -> None:
        self.kind = kind
        self.agents = agents
        self.name = name
        self._deaths = -1
        self._lookup: frozenset[Any] | None = None

    def living(self) -> list[Any]:
        """The list must not be changed."""
        agents = self.agents
        if self.kind == types.PATCH or not agents:
            return agents
        if self._deaths != (deaths := agents[0].world.deaths):
            self._living = [agent for agent in agents if agent.id >= 0]
            self._deaths = deaths
        return self._living

    def lookup(self) -> frozenset[Any]:
        """Its agents, dead or alive, for quick lookup."""
        if self._lookup is None:
            self._lookup = frozenset(self.agents)
        return self._lookup

    def count(self) -> int:
        return len(self.living())

    def has(self, agent: Any) -> bool:
        if self.name:
            return agent.kind == self.kind  # type: ignore[no-any-return]
        return agent.id >= 0 and agent in (self.agents if len(self.agents) < 64 else self.lookup())

    def shuffled(self, generator: MersenneTwister) -> Iterator[Any]:
        return generator.shuffled(self.agents, self.kind != types.PATCH)


class Breed(AgentSet):
    """A set that follows births and deaths: a breed, or all turtles, or all links."""

    __slots__ = (
        "_last",
        "_newcomers",
        "_ordered",
        "directed",
        "index",
        "members",
        "shape",
        "singular",
        "slots",
        "superset",
    )  # fmt: skip
    name: str

    def __init__(
        self,
        kind: int,
        names: tuple[str, str],
        index: int,
        slots: tuple[str, ...],
        superset: Breed | None,
    ) -> None:
        super().__init__(kind, [], names[0])
        self.singular = names[1]
        self.index = index
        self.slots = slots
        self.superset = superset
        """All turtles or all links; None if this is one of those two."""
        self.directed: bool | None = None
        self.shape: str | None = None
        self.members: dict[Any, Any] = {}
        self._ordered = True
        """Whether `members` is in the order of its keys."""
        self._newcomers: list[Any] | None = []
        """Those that `agents` lacks. None if it also has some that have left."""

    def default_shape(self) -> str:
        return self.shape or (self.superset.default_shape() if self.superset else "default")

    def add(self, agent: Any) -> None:
        members = self.members
        if self._ordered and members and agent.key < self._last:  # type: ignore[has-type]
            self._ordered = False
        members[agent.key] = agent
        self._last = agent.key
        if self._newcomers is not None:
            self._newcomers.append(agent)

    def remove(self, agent: Any) -> None:
        del self.members[agent.key]
        self._newcomers = None

    def register(self, agent: Any) -> None:
        self.add(agent)
        if self.superset:
            self.superset.add(agent)

    def unregister(self, agent: Any) -> None:
        self.remove(agent)
        if self.superset:
            self.superset.remove(agent)

    def clear(self) -> None:
        for agent in self.members.values():
            agent.id = -1
        self.members = {}
        self._newcomers = None

    def living(self) -> list[Any]:
        newcomers = self._newcomers
        if newcomers is None or len(newcomers) > FEW:
            if not self._ordered:
                self.members = dict(sorted(self.members.items()))
                self._ordered = True
                self._last = next(reversed(self.members), None)
            self.agents = list(self.members.values())
            self._newcomers = []
        elif newcomers:
            self.agents = self.agents[:]
            self._newcomers = []
            for agent in newcomers:
                insort(self.agents, agent, key=BY_KEY)
        return self.agents

    def others(self, agent: Any) -> list[Any]:
        agents = self.living()
        if self.has(agent):
            agents = agents[:]
            del agents[bisect_left(agents, agent.key, key=BY_KEY)]
        return agents

    def count(self) -> int:
        return len(self.members)

    def has(self, agent: Any) -> bool:
        return agent.kind == self.kind and self.members.get(agent.key) is agent

    def shuffled(self, generator: MersenneTwister) -> Iterator[Any]:
        return generator.shuffled(self.living(), False)
