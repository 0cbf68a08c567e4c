"""Digests, snapshots and the model's files, for going back and for reloading."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.capabilities import Risks, Snapshot, Uncheckable
from nldebug.devs.debugging.randomness import STATE_BYTES, borrowed
from nldebug.devs.history import side_effects, snapshots
from nldebug.devs.history.digests import PREFIX, Digest
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.loading.imports import Modules
from nldebug.devs.loading.python_file import bad_syntax
from nldebug.devs.target.core import Core
lazy from nldebug.devs.history.legacy_digests import LegacyDigest


class Rewinding(Core):
    _obstacle: str | None = None

    def digest(self) -> str:
        if self._loaded is None or self._modules is None:
            return ""
        kernel, holders, randomness = self._kernel, self._holders(), self._stage.randomness
        digest = self._run(lambda: Digest(kernel, holders, randomness))
        self._dealings.may_hold_a_file |= digest.met_opaque
        return digest.text

    def matches_legacy(self, digest: str) -> bool:
        if digest.startswith(PREFIX) or self._loaded is None:
            return False
        legacy = self._run(
            partial(LegacyDigest, self._kernel, self._holders(), self._stage.randomness)
        )
        if legacy.text != digest and legacy.doubt is not None:
            raise Uncheckable(legacy.doubt)
        return legacy.text == digest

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
        file = type(self._file)(self._launch.model, self._sources.file_system)
        try:
            sources = self._sources.afresh()
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None
        has_changed = sources.hashes() != self._sources.hashes()
        self._file = file
        self._sources = sources
        if has_changed:
            self._dealings = side_effects.SideEffects()
        return has_changed

    def snapshot(self) -> Snapshot | None:
        kernel, holders = self._kernel, self._holders()
        self._obstacle = None
        if self._stepper.broken:
            return None

        def freeze() -> snapshots.Frozen:
            with borrowed():  # Making the copy of a generator counts as seeding one.
                return snapshots.freeze(kernel, holders)

        try:
            frozen = self._run(freeze)
        except snapshots.Inexact as error:
            self._obstacle = str(error)
            return None
        if self._files.open_files.is_writing:  # A library, such as logging, holds it.
            self._obstacle = "The model has a file open for writing, which cannot be copied."
            return None
        imported, names = holders.modules.imported(), self._scope.globals
        state = frozen, holders, imported, names, self._stage.randomness
        return Snapshot(state, frozen.size + STATE_BYTES)

    def snapshot_obstacle(self) -> str | None:
        return self._obstacle

    def restore(self, snapshot: Snapshot) -> None:
        frozen, holders, imported, names, randomness = cast(Any, snapshot.state)
        self.close()
        self._modules = holders.modules
        holders.modules.return_to(imported)
        kernel = self._stage.run_unhalted(lambda: frozen.thaw(holders))
        kernel.agenda.now = kernel.instant  # Idling is no part of a step. The journal has it.
        self._loaded = self._new_scope(kernel, holders.modules, names)
        self._stage.randomness = randomness
        self._stepper.send("reset")

    def _holders(self) -> HiddenState:
        return self._host.holders(cast(Modules, self._modules))
