"""Questions, which change nothing."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from nldebug.debugger.target import Check, Entity, Findings, Table
from nldebug.devs.debugging import purity, views
from nldebug.devs.debugging.checks import findings_of
from nldebug.devs.debugging.values import plain, written
from nldebug.devs.esiml.loader import EsimlFile
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.target.core import Core
from nldebug.errors import HasEffects

if TYPE_CHECKING:
    from nldebug.debugger.pictures import StructurePicture


class Looking(Core):
    def accept(self, watched: Check | str) -> None:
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

    def check(self, checks: Sequence[Check]) -> Findings:
        return (
            self._run(lambda: findings_of(self._scope, checks, after_step=False)) if checks else {}
        )

    def evaluate(self, expression: str) -> Any:
        return self._run(lambda: self._scope.kept_value(expression))

    def format(self, value: Any) -> str:
        return written(value)

    def in_full(self, value: Any) -> str:
        return written(value, whole=True)

    def plain(self, value: Any) -> Any:
        return plain(value)

    def names(self) -> Sequence[str]:
        if self._loaded is None:
            return []
        return [*self._loaded.words(), *(node.path for node in self._kernel.root.walk())]

    def groups(self) -> Sequence[str]:
        return self._scope.groups()

    def members(self, group: str) -> list[str]:
        return self._run(lambda: [node.path for node in self._scope.members(group)])

    def stock_variables(self) -> Collection[str]:
        of_items = ("priority", "variables", "agenda") if isinstance(self._file, EsimlFile) else ()
        return "elapsed", "time_next", *of_items

    def inspect(self, what: str | None) -> Entity | Table:
        scope, kernel = self._scope, self._kernel
        if what is None:
            return self._run(lambda: views.entity(kernel, kernel.root))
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

        return self._run(look)

    def structure(
        self, most: int, wanted: Collection[str], folded: Collection[str], after: str | None
    ) -> StructurePicture:
        from nldebug.devs.debugging.picture import picture

        return self._run(lambda: picture(self._kernel, most, wanted, folded, after))

    def expression(self, entity: str | None, variable: str) -> str:
        from nldebug.devs.debugging.picture import expression

        return self._run(lambda: expression(self._kernel, entity, variable))

    def _accept(self, text: str, bound: Sequence[str]) -> None:
        expression = self._compiled(text)
        self._messages_watched |= bool(expression.names & {"inputs", "outputs"})
        if self._writers is None:
            self._writers = purity.writers(self._sources.python())
        if (effect := purity.effect(expression.tree, self._writers)) is not None:
            raise HasEffects(f"`{text}` could change the model, through {effect}. Use do for that.")
        if self._loaded is not None:
            self._loaded.refuse_unknown(expression.free.difference(bound))
