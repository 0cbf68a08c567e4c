"""Small steps: statecharts/phases.yaml decides which phase comes next."""

from collections.abc import Callable

from nldebug.debugger.statecharts import start_chart
from nldebug.devs.kernel.phases import PHASES


class PhaseStepper:
    def __init__(self) -> None:
        self._chart = start_chart("phases")
        self._chart.execute()

    @property
    def position(self) -> str | None:
        """The phase that comes next, or None between steps."""
        return next((state for state in self._chart.configuration if state in PHASES), None)

    @property
    def broken(self) -> bool:
        return "broken" in self._chart.configuration

    def send(self, event: str) -> None:
        self._chart.queue(event).execute()

    def small_step(self, perform: Callable[[str], None]) -> None:
        """`perform` is given the phase to run, and must not raise."""
        self._chart.context["perform"] = perform
        self.send("small step")
