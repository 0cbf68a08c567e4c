"""Finding a place inside a step again, in a replay.

Where every statement since the step began was counted, the count is the mark. After a breakpoint
nobody has counted, and the mark is the statement, its agent, and a digest of the whole state.
"""

from collections.abc import Sequence

from nldebug.debugger.target import Mark
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.language.values import written
from nldebug.netlogo.probing import Visit
from nldebug.netlogo.target.digests import digest, text_digest
from nldebug.netlogo.target.statements.locations import Places


class Marks:
    """Makes the mark of a visit, and recognises the visits whose marks are expected."""

    def __init__(self, places: Places, engine: Engine) -> None:
        self._places = places
        self._engine = engine
        self._expected: Sequence[Mark] = ()
        self._agents_seen: list[str] | None = None
        """Who ran each statement of this step, if all were seen."""
        self._here: Mark | None = None
        self._matched: list[Mark] = []

    @property
    def is_counting(self) -> bool:
        return self._agents_seen is not None

    def expect(self, marks: Sequence[Mark], *, counting: bool, from_start: bool) -> None:
        self._expected = marks
        if from_start or not counting:
            self._agents_seen = [] if counting else None

    def give_up_counting(self) -> bool:
        """False if a mark is expected, which may need the count."""
        if not self._expected:
            self._agents_seen = None
        return not self._expected

    def after_sites(self) -> frozenset[int]:
        return frozenset(mark["site"] for mark in self._expected if mark.get("after"))

    def passed(self, visit: Visit) -> tuple[int, ...]:
        """Count a visit, and give the expected marks that it is."""
        self._here = None
        self._matched = []
        if self._agents_seen is not None and not visit.is_after:
            self._agents_seen.append(visit.agent_name)
        return self.reached(visit) if self._expected else ()

    def reached(self, visit: Visit) -> tuple[int, ...]:
        # A god event changes the digest, but not the place.
        self._matched += [mark for mark in self._expected if self._is_at(mark, visit)]
        return tuple(index for index, mark in enumerate(self._expected) if mark in self._matched)

    def mark(self, visit: Visit) -> Mark:
        if self._here is None:
            kind = {"site": visit.site, "after": True} if visit.is_after else {}
            if self._agents_seen is not None:
                self._here = {"index": len(self._agents_seen)} | kind
            else:
                self._here = kind | self._signature(visit) | {"world": digest(self._engine)}
            self._matched.append(self._here)
        return self._here

    def before(self, visit: Visit | None, agent: str | None) -> Mark | None:
        agents_seen = self._agents_seen or []
        earlier = len(agents_seen) - (visit is not None and not visit.is_after)
        found = (n for n in range(earlier, 0, -1) if agent in (None, agents_seen[n - 1]))
        return next(({"index": index} for index in found), None)

    def _is_at(self, mark: Mark, visit: Visit) -> bool:
        if mark.get("after", False) != visit.is_after or mark.get("site", visit.site) != visit.site:
            return False
        if "index" in mark:
            return self._agents_seen is not None and bool(mark["index"] == len(self._agents_seen))
        if mark["agent"] != visit.agent_name or not self._signature(visit).items() <= mark.items():
            return False
        return bool(mark["world"] == digest(self._engine))

    def _signature(self, visit: Visit) -> dict[str, object]:
        """What is cheap to compare, so that the whole world seldom needs to be."""
        stack = [(frame.site, written(list(frame.locals().values()))) for frame in visit.frames()]
        state = text_digest(f"{stack} {self._engine.observe('__random-state')}")
        return {"site": visit.site, "agent": visit.agent_name, "stack": state}
