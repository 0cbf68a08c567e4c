"""What the built-in engine does not have yet: statements to stop at."""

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
