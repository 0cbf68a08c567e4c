"""Takes an editor's requests until it leaves.

The caller's thread only reads, so that the end is always noticed. A second thread answers the
requests in order and owns the adapter's state. Whatever runs the model has a third (see `driver`).
"""

import threading
from collections import ChainMap
from functools import partial
from typing import BinaryIO

from pydantic import ValidationError

from nldebug.dap.adapter import Adapter
from nldebug.dap.editor import Editor, EditorCapabilities, error_text
from nldebug.dap.messages import Body, Request
from nldebug.dap.requests import breakpoints, console, execution, launch, stack, variables
from nldebug.dap.table import DeclaredRequest, Group
from nldebug.dap.wire import Sender, frames
from nldebug.errors import BadInput

EXIT_WAIT_SECONDS = 1.0
_GENERAL = Group({})
_GROUPS = (
    _GENERAL,
    *(each.GROUP for each in (launch, execution, breakpoints, stack, variables, console)),
)
_REQUESTS = ChainMap(*(group.requests for group in _GROUPS))


@_GENERAL.request("initialize")
def initialize(adapter: Adapter, capabilities: EditorCapabilities) -> Body:
    adapter.editor.capabilities = capabilities
    adapter.after_response(lambda: adapter.editor.send_event("initialized"))
    return {name: value for group in _GROUPS for name, value in group.capabilities.items()}


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> bool:
    """Whether all is at rest. A model that is still loading cannot be stopped."""
    adapter = Adapter(Editor(Sender(outgoing)))
    worker = threading.Thread(target=_work, args=[adapter], name="nldebug dap", daemon=True)
    worker.start()
    disconnect = None
    try:
        for frame in frames(incoming):
            try:
                request = Request.model_validate_json(frame)
            except ValidationError:
                adapter.editor.warn(f"Ignored a message that is no request: {frame[:80]!r}")
                continue
            if request.command == "disconnect":
                disconnect = request
                break
            if not console.take_as_answer(adapter, request):
                adapter.tasks.put(partial(_dispatch, adapter, request))
    finally:
        adapter.tasks.put(None)
        worker.join(EXIT_WAIT_SECONDS)
        adapter.close()
        if disconnect:  # Only now, as an editor may end this process once it is answered.
            adapter.editor.respond(disconnect)
    worker.join(EXIT_WAIT_SECONDS)
    return not worker.is_alive()


def _work(adapter: Adapter) -> None:
    while task := adapter.tasks.get():
        try:
            task()
        except Exception as error:
            adapter.editor.warn(error_text(error))


def _dispatch(adapter: Adapter, request: Request) -> None:
    entry = _REQUESTS.get(request.command)
    if entry is None:
        adapter.editor.refuse(request, BadInput(f"nldebug has no request `{request.command}`."))
    elif entry.beside_run and adapter.is_running:
        adapter.driver.beside_run(partial(_answer, adapter, entry, request))
    else:
        adapter.request = request
        adapter.follow_ups = []
        if _answer(adapter, entry, request):
            for follow_up in adapter.follow_ups:
                follow_up()


def _answer(adapter: Adapter, entry: DeclaredRequest, request: Request) -> bool:
    try:
        body = entry.handler(adapter, entry.read(request.arguments))
    except Exception as error:
        adapter.editor.refuse(request, error)
        return False
    if body is not console.RESPONDS_LATER:
        adapter.editor.respond(request, body)
    return True
