"""The protocol's frames: a header that gives a length, an empty line, and JSON."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import BinaryIO

from nldebug.dap.messages import Json
from nldebug.errors import BadInput

LONGEST_HEADER = 1024
LONGEST_MESSAGE = 16 * 2**20


def frames(stream: BinaryIO) -> Iterator[bytes]:
    """Until the input ends. Raises BadInput where the start of the next frame is unknown."""
    length = None
    while line := stream.readline(LONGEST_HEADER):
        name, colon, value = (part.strip() for part in line.partition(b":"))
        if not line.endswith(b"\n") and len(line) < LONGEST_HEADER:
            return
        if not name and length is not None:
            content = stream.read(length)
            if len(content) == length:
                yield content
            length = None
        elif name.lower() == b"content-length" and value.isdigit():
            if (length := int(value)) > LONGEST_MESSAGE:
                raise BadInput(f"A message may be {LONGEST_MESSAGE >> 20} MB long at most.")
        elif not (colon and name.lower() == b"content-type"):
            found = line[:40].decode(errors="replace")
            raise BadInput(
                f"Expected a Content-Length header, not {found!r}. `nldebug dap` is for an "
                "editor to start. To type commands, use `nldebug debug`."
            )


class Sender:
    """Numbers messages and writes them as frames. Any thread may send."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._numbers = count(1)
        self._lock = threading.Lock()

    def send(self, message: Json) -> None:
        # An editor that has gone is noticed at the end of its input.
        with self._lock, suppress(OSError, ValueError):
            content = json.dumps({"seq": next(self._numbers), **message}).encode()
            self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(content), content))
            self._stream.flush()
