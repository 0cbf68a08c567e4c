"""The editor at the other end: what it can do, how it names places, and what we tell it."""

from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from nldebug.dap.messages import Arguments, Body, Json, Request
from nldebug.dap.wire import Sender
from nldebug.debugger.events import Event, Notice, Output
from nldebug.errors import NldebugError

THREAD = 1
"""Agents take turns, so a model is one thread."""
_BACKGROUND_REQUESTS = ("evaluate", "variables", "scopes", "stackTrace", "completions")


class EditorCapabilities(Arguments):
    """The arguments of `initialize`: what the editor supports, and how it counts."""

    lines_start_at1: bool = True
    columns_start_at1: bool = True
    path_format: str = "path"
    supports_variable_paging: bool = False
    supports_invalidated_event: bool = False


class Source(Arguments):
    """A file, as the editor names it."""

    path: str = ""


class Editor:
    """Sends responses and events to the editor, and converts its paths and line numbers."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self.capabilities = EditorCapabilities()
        self._mid_line = False
        self._spellings: dict[Path, str] = {}
        """Under another name, the editor would open a file a second time."""

    def respond(self, request: Request, body: Body = None) -> None:
        self._respond(request, success=True, body=body or {})

    def refuse(self, request: Request, error: Exception) -> None:
        shown = request.command not in _BACKGROUND_REQUESTS
        details = {"id": 1, "format": error_text(error), "showUser": shown}
        self._respond(request, success=False, message=error_text(error), body={"error": details})

    def send_event(self, event: str, **body: Any) -> None:
        self._sender.send({"type": "event", "event": event, "body": body})

    def say(self, text: str, category: Literal["console", "stderr"] = "console") -> None:
        if self._mid_line:
            text = "\n" + text
        self.send_event("output", category=category, output=text + "\n")
        self._mid_line = False

    def warn(self, text: str) -> None:
        self.say(text, "stderr")

    def listen(self, event: Event) -> None:
        if isinstance(event, Output) and event.text:
            self.send_event("output", category="stdout", output=event.text)
            self._mid_line = not event.text.endswith("\n")
        elif isinstance(event, Notice):
            self.warn(event.text)

    def refresh_variables(self) -> None:
        if self.capabilities.supports_invalidated_event:
            self.send_event("invalidated", areas=["variables"])

    @property
    def first_column(self) -> int:
        return int(self.capabilities.columns_start_at1)

    def line_from_editor(self, line: int) -> int:
        return line if self.capabilities.lines_start_at1 else line + 1

    def line_for_editor(self, line: int) -> int:
        return line if self.capabilities.lines_start_at1 else line - 1

    def path_from_editor(self, source: Source) -> Path:
        is_uri = source.path.startswith("file:")
        path = Path(url2pathname(urlsplit(source.path).path) if is_uri else source.path)
        if path.is_absolute():
            self._spellings[path.resolve()] = source.path
        return path.resolve()

    def source_for_editor(self, path: Path) -> Json:
        path = path.resolve() if ".." in path.parts else path.absolute()
        ours = path.as_uri() if self.capabilities.path_format == "uri" else str(path)
        return {"name": path.name, "path": self._spellings.get(path.resolve(), ours)}

    def _respond(self, request: Request, **outcome: Any) -> None:
        about = {"request_seq": request.seq, "command": request.command}
        self._sender.send({"type": "response", **about, **outcome})


def error_text(error: BaseException) -> str:
    is_ours = isinstance(error, NldebugError | OSError)
    return str(error) if is_ours else f"nldebug failed: {error!r}"
