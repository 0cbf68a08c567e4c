"""The smallest target there can be, and a clock that moves only when told to."""

from queue import Empty

from nldebug.debugger.pacer import Clock
from nldebug.debugger.session import Session
from nldebug.debugger.target import About, AdvanceResult, CheckHit, Launch, Pace, Sample
from nldebug.errors import BadInput, Failure, ModelError, Vanished


class HandClock(Clock):
    """Waiting takes no real time. `alarms` are calls to make as the clock passes their times."""

    def __init__(self):
        self.time = 1000.0
        self.alarms = {}

    def now(self):
        return self.time

    def spend(self, seconds):
        self.time += seconds
        for due in sorted(due for due in self.alarms if due <= self.time):
            self.alarms.pop(due)()

    def wait(self, inbox, seconds):
        if seconds is not None and inbox.empty():
            to_alarm = min(self.alarms, default=float("inf")) - self.time
            self.spend(min(seconds, to_alarm) + 1e-12 * (seconds > 0))
        try:
            return inbox.get(block=seconds is None)
        except Empty:
            return None


class Counter:
    """Adds one to `n` in each step. A step stands for a tenth of a second, and costs `cost`."""

    about = About("counter", "a counter")

    def __init__(self, clock, cost, end):
        self.clock, self.cost, self.end = clock, cost, end
        self.steps, self.variables, self.started = 0, {}, []

    @property
    def time(self):
        return self.steps / 10

    def reset(self):
        self.steps, self.variables = 0, {"n": 0}

    def advance(self, limit, checks, sampled):
        done, samples, began = 0, [], self.clock.now()
        while limit.time is None or self.time < limit.time:
            self.started.append(self.clock.now() - 1000)
            self.clock.spend(self.cost)
            try:
                self.execute("n += 1")
            except ModelError as error:
                return AdvanceResult(done, error=error)
            self.steps, done = self.steps + 1, done + 1
            samples.append(Sample(self.steps, self.time, [self.evaluate(e) for e in sampled]))
            findings, finished = self.check(checks), self.variables["n"] == self.end
            spent = self.clock.now() - began >= limit.wall_seconds
            early = limit.due_by is not None and self.time > limit.due_by
            if findings or finished or done == limit.steps or spent or early:
                return AdvanceResult(done, finished, findings=findings, samples=samples)
        return AdvanceResult(done, reached_time=True, samples=samples)

    def pace(self):
        return Pace(self.time, self.time)

    def validate(self, watched):
        try:
            compile(getattr(watched, "condition", watched), "condition", "eval")
        except SyntaxError as error:
            raise BadInput(error.msg) from None

    def check(self, checks):
        findings = {}
        for check in checks:
            try:
                if self.evaluate(check.condition) != check.assertion:
                    findings[check] = CheckHit()
            except ModelError as error:
                findings[check] = error
        return findings

    def evaluate(self, expression):
        return self._run(eval, expression)

    def execute(self, code):
        self._run(exec, code)

    def format(self, value):
        return repr(value)

    def halt(self):
        """Its steps always end."""

    def close(self):
        self.variables = None

    def _run(self, how, code):
        try:
            return how(code, {}, self.variables)
        except Exception as error:
            kind = Vanished if isinstance(error, NameError) else ModelError
            raise kind(Failure(str(error))) from None


def open_counter(cost=0.001, end=None, listeners=()):
    clock = HandClock()
    target = Counter(clock, cost, end)
    session = Session(Launch("counter", seed=1), lambda _: target, listeners, clock)
    session.reset()
    return session, target, clock
