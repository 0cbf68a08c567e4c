"""What happens at a statement: which sites are armed, and whether a visit suspends the step."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from nldebug.debugger.statements import StepRequest
from nldebug.debugger.target import Check, CheckHit, CheckResults, Mark
from nldebug.errors import NldebugError
from nldebug.netlogo.probing import Filter, Visit
from nldebug.netlogo.slices import SliceResult
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.statements.line_breakpoints import LineCheck, filter_for, line_check
from nldebug.netlogo.target.statements.locations import Places
from nldebug.netlogo.target.statements.marks import Marks
from nldebug.netlogo.target.statements.stepping import StepPlan
from nldebug.netlogo.target.statements.watchpoints import ActiveWatchpoints, Watchpoint
from nldebug.netlogo.target.statements.writers import ALWAYS


@dataclass(frozen=True)
class Suspended:
    """Why a step was suspended at a statement."""

    findings: CheckResults = field(default_factory=dict)
    arrived: bool = False
    marks: tuple[int, ...] = ()
    slice_so_far: SliceResult | None = None
    """What the slice had done before this step."""


class ProbeManager:
    """Arms the sites that checks, stepping and coverage need, and handles each visit."""

    def __init__(
        self,
        loaded: LoadedModel,
        suspend: Callable[[Suspended], None],
        log: Callable[[str], None],
        covered: set[tuple[str, int]] | None,
    ) -> None:
        self._loaded = loaded
        self._suspend = suspend
        self._log = log
        self._covered = covered
        self.probes = loaded.engine.probes()
        sites = self.probes.sites
        folder = loaded.model.path.parent
        self.places = Places(sites, loaded.engine.sources, loaded.outline, folder)
        self.marks = Marks(self.places, loaded.engine)
        self.visit: Visit | None = None
        """Where the step is suspended."""
        self.is_live = False
        """Whether the model's own run is going on, rather than a god event."""
        self.logged: Counter[Check] = Counter()
        self._compiled: dict[Check, LineCheck | Watchpoint] = {}
        self._by_site: dict[int, list[LineCheck]] = {}
        self._watches = ActiveWatchpoints((), self.places, None)
        self._step_plan: StepPlan | None = None
        self._interrupted = False
        self._uncovered = set(range(len(sites))) if covered is not None else set()
        self._armed: dict[int, Filter | None] = {}
        self._armed_after: set[int] = set()
        self._pruned: set[int] = set()
        """Armed sites that a step request has switched off, or filtered, for the time being."""
        self._everywhere: dict[int, Filter | None] = dict.fromkeys(range(len(sites)))
        self._wanted: object = None
        self._planned = self._armed, self._armed_after
        self._arming = threading.Lock()
        self.probes.listen(self._visited)

    @property
    def needs_single_steps(self) -> bool:
        return bool(self._step_plan or self._watches.watchpoints or self.marks.is_counting)

    def validate(self, check: Check) -> LineCheck | Watchpoint:
        if check not in self._compiled:
            make = Watchpoint if check.changes else line_check
            self._compiled[check] = make(check, self._loaded, self.places)
        return self._compiled[check]

    def set_step_request(self, request: StepRequest | None) -> None:
        self._step_plan = (
            StepPlan(request, self.visit, self.probes, self.places) if request else None
        )

    def interrupt(self) -> None:
        with self._arming:
            if self.is_live:
                self._interrupted = True
                self._arm(self._everywhere, self._armed_after)

    def prepare(self, checks: Sequence[Check], marks: Sequence[Mark]) -> None:
        """Arm what the next advance needs, and no more."""
        compiled = [self.validate(check) for check in checks]
        watchpoints = [each for each in compiled if isinstance(each, Watchpoint)]
        self._watches = ActiveWatchpoints(watchpoints, self.places, self.visit)
        self._by_site = {}
        for each in compiled:
            if isinstance(each, LineCheck):
                self._by_site.setdefault(each.site, []).append(each)
        everywhere = bool(marks or self._step_plan)
        self.marks.expect(marks, counting=everywhere, from_start=self.visit is None)
        with self._arming:
            self._interrupted = False
            wanted = (tuple(checks), everywhere, self.marks.after_sites(), len(self._uncovered))
            if wanted != self._wanted:
                self._wanted = wanted
                self._planned = self._arming_for(everywhere)
            self._arm_as_planned()

    def step_ended(self) -> CheckResults:
        """Changes that no later statement of the step was there to notice."""
        if self._step_plan:
            self._step_plan.step_ended()
        return self._watches.changes()

    def _arming_for(self, everywhere: bool) -> tuple[dict[int, Filter | None], set[int]]:
        conditions: dict[int, list[str]] = defaultdict(list)
        for site in range(len(self.places.sites)) if everywhere else self._uncovered:
            conditions[site].append(ALWAYS)
        for site, checks in self._by_site.items():
            conditions[site] += [each.check.condition or ALWAYS for each in checks]
        watched = [pair for each in self._watches.watchpoints for pair in each.sites.items()]
        for site, condition in watched:
            conditions[site].append(condition)
        procedures = {self.places.sites[site].procedure for site in conditions}
        outline = self._loaded.outline
        before = {site: filter_for(each, outline, procedures) for site, each in conditions.items()}
        return before, {site for site, _ in watched if not before[site]} | self.marks.after_sites()

    def _arm_as_planned(self) -> None:
        before, after = self._planned
        due = self._watches.due_sites
        if self._watches.needs_every_site:
            before = self._everywhere
        self._arm(before, after if due <= after else after | due)

    def _arm(self, before: dict[int, Filter | None], after: set[int]) -> None:
        while self._pruned:
            self.probes.arm(self._pruned.pop())
        if before is self._armed and after is self._armed_after:
            return
        for site in self._armed.keys() - before.keys():
            self.probes.disarm(site)
        for site, only in before.items() - self._armed.items():
            self.probes.arm(site, only)
        for site in self._armed_after ^ after:
            self.probes.arm_after(site, site in after)
        self._armed = before
        self._armed_after = after

    def _visited(self, visit: Visit) -> None:
        if not self.is_live:
            return
        findings: dict[Check, CheckHit | NldebugError] = {}
        arrived = False
        had_left = bool(self._step_plan and self._step_plan.has_left)
        if self._watches.watchpoints:
            findings |= self._watches.see(visit, is_filtered=visit.site not in self._planned[1])
            with self._arming:
                if not self._interrupted:
                    self._arm_as_planned()
        if not visit.is_after:
            if visit.site in self._uncovered:
                self._cover(visit.site)
            for each in self._by_site.get(visit.site, ()):
                findings |= self._evaluate(each, visit)
            arrived = self._interrupted or bool(self._step_plan and self._step_plan.ends_at(visit))
        marks = self.marks.passed(visit)
        if self._step_plan and not (arrived or self._watches.watchpoints):
            self._prune_sites(self._step_plan, visit, had_left)
        if findings or arrived or marks:
            self.visit = visit
            self.is_live = False
            try:
                self._suspend(Suspended(findings, arrived, marks, self.probes.end_slice()))
            finally:
                self.visit = None

    def _prune_sites(self, step_plan: StepPlan, visit: Visit, had_left: bool) -> None:
        """Stepping past an `evaluate` need not call Python for every statement of every agent."""
        with self._arming:
            if step_plan.has_left and not had_left:
                self._arm(self._armed, self._armed_after)
            if self._interrupted or visit.site in self._by_site:
                return
            only = step_plan.filter_for(visit)
            if (only or step_plan.can_skip(visit)) and self.marks.give_up_counting():
                self._pruned.add(visit.site)
                if only:
                    self.probes.arm(visit.site, only)
                else:
                    self.probes.disarm(visit.site)

    def _evaluate(self, each: LineCheck, visit: Visit) -> CheckResults:
        finding = each.evaluate(visit)
        if each.check.log and isinstance(finding, CheckHit):
            self.logged[each.check] += 1
            self._log(each.log_text(visit))
            return {}
        return {} if finding is None else {each.check: finding}

    def _cover(self, number: int) -> None:
        """Once is enough, so the site runs at full speed from here on."""
        site = self.places.sites[number]
        self._uncovered.remove(number)
        if self._covered is not None:
            self._covered.add((site.source.name, site.line))
        with self._arming:
            is_needed = self.needs_single_steps or self._interrupted or number in self._by_site
            if not is_needed and self._armed is self._planned[0]:
                self.probes.disarm(number)
                del self._armed[number]
