"""Digests, snapshots and the model's files, for going back and for reloading."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.rewinding import Risks, Snapshot
from nldebug.devs.debugging.expressions import Scope
from nldebug.devs.debugging.randomness import STATE_BYTES
from nldebug.devs.history import outside, snapshots
from nldebug.devs.history.digests import Digest
from nldebug.devs.history.holders import Holders
from nldebug.devs.loading.imports import Modules
from nldebug.devs.loading.python_file import bad_syntax
from nldebug.devs.target.core import Core


class Rewinding(Core):
    def digest(self) -> str:
        if self._loaded is None or self._modules is None:
            return ""
        kernel, holders, randomness = self._kernel, self._holders(), self._stage.randomness
        digest = self._run(lambda: Digest(kernel, holders, randomness))
        self._dealings.may_hold_a_file |= digest.met_opaque
        return digest.text

    def mute(self, muted: bool) -> None:
        """Python code cannot be kept from its files, so `risks` has the user asked first."""

    def risks(self) -> Risks:
        return self._dealings.risks(self._sources.python(), past_setup=self.steps > 0)

    def files(self) -> Mapping[Path, str]:
        return self._sources.hashes()

    def expect(self, files: Sequence[Path]) -> None:
        for path in filter(Path.is_file, files):
            self._sources.read(path)

    def reread(self) -> bool:
        file = type(self._file)(self._launch.model)
        try:
            sources = self._sources.afresh()
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None
        has_changed = sources.hashes() != self._sources.hashes()
        self._file, self._sources, self._writers = file, sources, None
        if has_changed:
            self._dealings = outside.Dealings()
        return has_changed

    def snapshot(self) -> Snapshot | None:
        kernel, holders = self._kernel, self._holders()
        if self._stepper.broken or not (
            frozen := self._run(lambda: snapshots.freeze(kernel, holders))
        ):
            return None
        imported, names = holders.modules.imported(), self._scope.globals
        state = frozen, holders, imported, names, self._stage.randomness
        return Snapshot(state, frozen.size + STATE_BYTES)

    def restore(self, snapshot: Snapshot) -> None:
        frozen, holders, imported, names, randomness = cast(Any, snapshot.state)
        self.close()
        self._modules = holders.modules
        holders.modules.return_to(imported)
        kernel = self._stage.run_unhalted(lambda: frozen.thaw(holders))
        kernel.agenda.now = kernel.instant  # Idling is no part of a step. The journal has it.
        self._loaded, self._stage.randomness = Scope(kernel, names, self._compiled), randomness
        self._stepper.send("reset")

    def _holders(self) -> Holders:
        return Holders(cast(Modules, self._modules), self._stage)
