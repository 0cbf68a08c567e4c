"""What the built-in engine does not have yet: statements to stop at, muting and snapshots."""

from typing import Any


class _NoProbes:
    sites = ()

    def listen(self, listener: object) -> None:
        """There is no site to visit."""

    def post_mortem(self) -> tuple[()]:
        return ()


class Unprobed:
    def probes(self) -> Any:
        return _NoProbes()

    def snapshot(self) -> None:
        """Going back replays from the seed."""

    def restore(self, snapshot: object) -> None:
        raise AssertionError("There are no snapshots.")
