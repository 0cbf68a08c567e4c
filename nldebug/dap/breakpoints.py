"""The breakpoints that the editor wants, and the session's breakpoints that stand for them."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

from nldebug.dap.editor import Editor
from nldebug.dap.messages import Json
from nldebug.debugger.events import Breakpoint
from nldebug.debugger.session import Session
from nldebug.debugger.statements import Listing, SupportsStatements
from nldebug.debugger.target import Check
from nldebug.errors import BadInput, NldebugError
from nldebug.prompt.commands.breakpoints import read_check

type Kind = Literal["breakpoint", "function breakpoint", "data breakpoint"]
_HIT_COUNT = re.compile(r"\s*(==?|>=?|%)?\s*([0-9]{1,18})\s*")


@dataclass(frozen=True)
class RequestedBreakpoint:
    """A breakpoint as the editor sent it. `where` is a file, a procedure or an expression."""

    kind: Kind
    where: str
    line: int | None = None
    condition: str | None = None
    hit_count: str | None = None
    message: str | None = None


@dataclass
class MappedBreakpoint:
    """One of the editor's breakpoints, and what became of it in the session."""

    id: int
    requested: RequestedBreakpoint
    number: int | None = None
    """The session's, once it has taken the breakpoint."""
    place: tuple[Path, int] | None = None
    problem: str | None = None

    @property
    def kind(self) -> Kind:
        return self.requested.kind


class BreakpointMap:
    """Keeps the session's breakpoints in line with the editor's, across restarts."""

    def __init__(self, editor: Editor) -> None:
        self.filters = {"error"}
        """Whether to stop at an `error`, and at the model's `end`."""
        self._editor = editor
        self._ids = count(1)
        self._sets: dict[Hashable, list[MappedBreakpoint]] = {}
        self._session: Session | None = None
        self.listings: Sequence[Listing] = ()
        self._as_loaded: dict[Path, bytes | None] = {}

    def find(self, number: int) -> MappedBreakpoint | None:
        return next((point for point in self._all() if point.number == number), None)

    def listing(self, path: Path) -> Listing | None:
        return next((each for each in self.listings if each.path.resolve() == path), None)

    def replace(self, key: Hashable, wanted: Sequence[RequestedBreakpoint]) -> list[Json]:
        """An editor sends a whole set each time. Those that stay keep their hits."""
        old = list(self._sets.get(key, ()))
        new = []
        for requested in wanted:
            kept = next((point for point in old if point.requested == requested), None)
            if kept:
                old.remove(kept)
            new.append(kept or MappedBreakpoint(next(self._ids), requested))
        self._sets[key] = new
        for point in old:
            self._uninstall(point)
        for point in new:
            if point.number is None:
                self._install(point)
        return [self._described(point) for point in new]

    def attach(self, session: Session) -> None:
        self._session = session
        self.listings = _listings_of(session)
        self._as_loaded = {each.path: _content(each.path) for each in self.listings}
        for point in self._all():
            self._uninstall(point)
            self._install(point)
            self._announce(point)

    def detach(self) -> None:
        self._session = None
        self.listings = ()
        for point in self._all():
            point.number = None

    def follow_reload(self) -> None:
        if self._session and _listings_of(self._session) != self.listings:
            self.attach(self._session)

    def follow_session(self) -> None:
        """A hit, a failing condition or the console may have changed a breakpoint."""
        if self._session is None:
            return
        known = {each.number: each for each in self._session.breakpoints}
        for point in self._all():
            if point.number is None:
                continue
            now = known.get(point.number)
            if (
                now
                and (skip := _hits_to_skip(point.requested, now.hits)) != now.skip
                and _repeats(point)
            ):
                self._session.skip(now.number, skip)
            if (problem := _problem_with(now)) != point.problem:
                point.problem = problem
                self._announce(point)

    def _all(self) -> list[MappedBreakpoint]:
        return [point for points in self._sets.values() for point in points]

    def _uninstall(self, point: MappedBreakpoint) -> None:
        if self._session and point.number is not None:
            with suppress(BadInput):  # The console may have deleted it.
                self._session.delete(point.number)
        point.number = None

    def _install(self, point: MappedBreakpoint) -> None:
        if (session := self._session) is None:
            return
        point.place = point.problem = None
        try:
            check = self._check(point.requested)
            sign = _hit_count(point.requested)[0]
            if check.place:
                found = session.locate(check.place)
                listing = next(each for each in self.listings if each.name == found.file)
                point.place = listing.path, found.line or 0
            skip = _hits_to_skip(point.requested, 0)
            point.number = session.add_breakpoint(check, once=sign == "=", skip=skip).number
        except NldebugError as error:
            point.place = None
            point.problem = str(error)

    def _check(self, requested: RequestedBreakpoint) -> Check:
        if requested.kind == "breakpoint":
            place = f"{self._file_name(Path(requested.where))}:{requested.line}"
            check = Check(place=place, log=requested.message, is_template=bool(requested.message))
        elif requested.kind == "data breakpoint":
            check = Check(changes=requested.where)
        else:
            check = read_check(requested.where.strip())
        if requested.message and requested.hit_count:
            raise BadInput("A log point can have a condition, but no hit count.")
        if requested.condition and (check.condition or not (check.place or check.event)):
            raise BadInput("This kind of breakpoint takes no further condition.")
        return replace(check, condition=requested.condition or check.condition)

    def _file_name(self, path: Path) -> str:
        if not self.listings:
            raise BadInput(
                "This kind of model stops at phases, not at lines. "
                "Add a function breakpoint such as `if time > 10`."
            )
        if (listing := self.listing(path)) is None:
            raise BadInput(f"{path.name} is not one of this model's files.")
        if _content(listing.path) != self._as_loaded[listing.path]:
            raise BadInput(f"{path.name} has changed. Restart, or type `reload` in the console.")
        return listing.name

    def _described(self, point: MappedBreakpoint) -> Json:
        body: Json = {"id": point.id, "verified": point.number is not None and not point.problem}
        if point.place:
            path, line = point.place
            body |= {
                "source": self._editor.source_for_editor(path),
                "line": self._editor.line_for_editor(line),
            }
        elif point.requested.line is not None:
            body["line"] = self._editor.line_for_editor(point.requested.line)
        if point.problem:
            body |= {"message": point.problem, "reason": "failed"}
        elif point.number is None:
            body |= {"message": "No model is being debugged yet.", "reason": "pending"}
        return body

    def _announce(self, point: MappedBreakpoint) -> None:
        self._editor.send_event("breakpoint", reason="changed", breakpoint=self._described(point))


def _listings_of(session: Session) -> Sequence[Listing]:
    return session.listings() if session.can(SupportsStatements) else ()


def _content(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def _problem_with(point: Breakpoint | None) -> str | None:
    if point is None:
        return "It was deleted in the console."
    if point.enabled or (point.once and point.hits > point.skip):
        return None
    return f"It is disabled. To switch it on, type `enable {point.number}` in the console."


def _hit_count(requested: RequestedBreakpoint) -> tuple[str, int]:
    """Whether to stop at that hit (=), from it on (>=), or at each multiple of it (%)."""
    if requested.hit_count is None:
        return ">=", 1
    match = _HIT_COUNT.fullmatch(requested.hit_count)
    if not match or (hit := int(match[2]) + (match[1] == ">")) < 1:
        raise BadInput(f"A hit count is like 5, >= 5, > 5 or % 5, not `{requested.hit_count}`.")
    return {None: "=", "==": "=", ">": ">="}.get(match[1], match[1]), hit


def _repeats(point: MappedBreakpoint) -> bool:
    return _hit_count(point.requested)[0] == "%"


def _hits_to_skip(requested: RequestedBreakpoint, hits: int) -> int:
    sign, hit = _hit_count(requested)
    if sign == "%":
        hit *= hits // hit + 1  # The next multiple.
    return hit - 1
