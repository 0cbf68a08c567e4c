"""Where commands come from: a terminal, with history and completion, or a pipe."""

import io
import sys
from collections.abc import Iterator

from nldebug.prompt.shell import Shell


def read_lines(shell: Shell) -> Iterator[str]:
    if sys.stdin.isatty() and sys.stdout.isatty():
        from nldebug.prompt.editing import typed_lines

        return typed_lines(shell)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    return iter(sys.stdin)
