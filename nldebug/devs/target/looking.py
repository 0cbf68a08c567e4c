"""Questions, which change nothing."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from nldebug.debugger.capabilities import Replayer
from nldebug.debugger.target import Check, CheckResults, Entity, Table
from nldebug.devs.debugging import views
from nldebug.devs.debugging.checks import findings_of
from nldebug.devs.debugging.values import plain, written
from nldebug.devs.esiml.loader import EsimlFile
from nldebug.devs.kernel.messages import IMMUTABLE, duplicate
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import DEVSException
from nldebug.devs.target.core import Core
from nldebug.errors import BadInput, HasEffects, ModelError

if TYPE_CHECKING:
    from nldebug.debugger.display import StructurePicture


class Looking(Core):
    def validate(self, watched: Check | str) -> None:
        if isinstance(watched, str):
            return self._accept(watched, ())
        if watched.changes is not None:
            self._accept(watched.changes, ())
        if watched.among is not None and watched.among.endswith((")", "]")):
            self._accept(watched.among, ())
        if watched.condition is not None:
            is_of_members = watched.among or watched.event
            self._accept(watched.condition, ("self", "state") if is_of_members else ())
        return None

    def check(self, checks: Sequence[Check]) -> CheckResults:
        if not checks:
            return {}

        def ask() -> CheckResults:
            return {**findings_of(self._scope, checks, after_step=False), **self._refusals(checks)}

        return self._look(ask)

    @property
    def is_disturbed(self) -> bool:
        return self._loaded is not None and self._loaded.guard.is_disturbed

    def undo_looks_with(self, replayer: Replayer) -> None:
        self._host.replayer = replayer

    def evaluate_unless_effects(self, expression: str) -> Any:
        return self._look(lambda: self._scope.kept_value(expression, once=False))

    def evaluate_with_effects(self, expression: str) -> Any:
        with self._scope.guard.suspended():
            return self.evaluate(expression)

    def evaluate(self, expression: str) -> Any:
        return self._look(lambda: self._scope.kept_value(expression, once=True))

    def format(self, value: Any) -> str:
        return self._shown(written, value)

    def in_full(self, value: Any) -> str:
        return self._shown(partial(written, whole=True), value)

    def plain(self, value: Any) -> Any:
        return self._shown(plain, value)

    def names(self) -> Sequence[str]:
        if self._loaded is None:
            return []
        return [*self._loaded.words(), *(node.path for node in self._kernel.root.walk())]

    def groups(self) -> Sequence[str]:
        return self._scope.groups()

    def members(self, group: str) -> list[str]:
        return self._look_once(lambda: [node.path for node in self._scope.members(group)], group)

    def stock_variables(self) -> Collection[str]:
        of_items = ("priority", "variables", "agenda") if isinstance(self._file, EsimlFile) else ()
        return "elapsed", "time_next", *of_items

    def inspect(self, what: str | None) -> Entity | Table:
        scope, kernel = self._scope, self._kernel
        if what is None:
            return self._look_once(lambda: views.entity(kernel, kernel.root), "model")
        if what.endswith((")", "]")):
            self._accept(what, ())

        def look() -> Entity | Table:
            named = views.locate(kernel, what)
            nodes = [named] if named else scope.members(what)
            is_one = (
                not what.isidentifier()
                and not named
                and isinstance(scope.value(what), BaseDEVS | str)
            )
            if named or is_one or what == "model":
                return views.entity(kernel, nodes[0])
            return views.table(kernel, nodes)

        return self._look_once(look, what)

    def structure(
        self, most: int, wanted: Collection[str], folded: Collection[str], after: str | None
    ) -> StructurePicture:
        from nldebug.devs.debugging.picture import picture

        return self._look_once(lambda: picture(self._kernel, most, wanted, folded, after), "model")

    def expression(self, entity: str | None, variable: str) -> str:
        from nldebug.devs.debugging.picture import expression

        return self._run(lambda: expression(self._kernel, entity, variable))

    def _look[T](self, work: Callable[[], T]) -> T:
        """What the guard could not put back is undone by replay, before anyone else looks."""
        try:
            return self._run(work)
        finally:
            if self.is_disturbed and self._host.replayer is not None:
                self._host.replayer.replay_to_here()

    def _look_once[T](self, work: Callable[[], T], text: str) -> T:
        return self._look(lambda: self._scope.guard.show(work, f"`{text}`"))

    def _shown[T](self, write: Callable[[Any], T], value: Any) -> T:
        """On any thread. A class's own `__repr__` may change its instance, or anything else."""
        scope = self._loaded
        if type(value) in IMMUTABLE or scope is None or not scope.guard.has_operators:
            return write(value)

        def write_copy() -> T:
            with suppress(DEVSException):
                return write(duplicate(value))
            return write(value)

        return self._stage.run_if_idle(lambda: scope.guard.show(lambda: write(value)), write_copy)

    def _refusals(self, checks: Sequence[Check]) -> CheckResults:
        """For those checks on a change whose expression itself changes the model."""
        found = {}
        for check in checks:
            try:
                if check.changes is not None:
                    self._scope.value(check.changes)
            except HasEffects as error:
                found[check] = error
            except ModelError, BadInput:
                pass  # It may have a value later.
        return found

    def _accept(self, text: str, bound: Sequence[str]) -> None:
        expression = self._compiled(text)
        self._messages_watched |= bool(expression.names & {"inputs", "outputs"})
        if self._loaded is not None:
            self._loaded.refuse_unknown(expression.free.difference(bound))
