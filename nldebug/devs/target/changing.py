"""God events and injection."""

import math
from collections.abc import Callable
from typing import Any

from nldebug.devs.debugging import god_events, views
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.loading.python_file import constant
from nldebug.devs.target.core import Core
from nldebug.errors import BadInput, number_text


class Changing(Core):
    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        self._intervene(lambda: god_events.modify(self._scope, entity, variable, constant(value)))

    def assign(self, text: str) -> None:
        self._intervene(lambda: god_events.assign(self._scope, text))

    def execute(self, code: str) -> None:
        self._intervene(lambda: god_events.execute(self._scope, code))

    def inject(self, port: str, value: Any, time: float | None) -> None:
        self._refuse_if_broken()
        owner, _, name = port.rpartition(".")
        kernel = self._kernel
        node = views.locate(kernel, owner) if owner else kernel.root
        if node is None:
            raise BadInput(f"There is no model named {owner}.")
        ports = {str(each.name): each for each in node.ports if each.is_input}
        if name not in ports:
            known = ", ".join(ports) or "none"
            raise BadInput(f"{node.path} has no input port named {name}. It has {known}.")
        when = self.time if time is None else float(time)
        if not math.isfinite(when) or not not_after(self.time, when):
            raise BadInput(
                f"Cannot inject at {number_text(when)}: "
                f"the time is {number_text(self.time)} already."
            )
        with self._scope.guard.suspended():
            message = self._run(lambda: god_events.message(self._scope, value))
        self._run(lambda: kernel.inject(ports[name], message, max(when, self.time)))

    def _intervene(self, work: Callable[[], None]) -> None:
        self._refuse_if_broken()
        if self._stepper.position is not None:
            raise BadInput("A god event needs a consistent model: finish this step with advance.")
        with self._scope.guard.suspended():
            self._run(work)
