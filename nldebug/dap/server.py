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
from nldebug.dap.editor import Abilities, Editor, words_for
from nldebug.dap.messages import Body, Request
from nldebug.dap.requests import breakpoints, console, execution, launch, stack, variables
from nldebug.dap.table import Entry, Group
from nldebug.dap.wire import Sender, frames
from nldebug.errors import BadInput

PATIENCE_AT_THE_END = 1.0
_GENERAL = Group({})
_GROUPS = (
    _GENERAL,
    *(each.GROUP for each in (launch, execution, breakpoints, stack, variables, console)),
)
_REQUESTS = ChainMap(*(group.requests for group in _GROUPS))


@_GENERAL.request("initialize")
def initialize(adapter: Adapter, abilities: Abilities) -> Body:
    adapter.editor.abilities = abilities
    adapter.after_response(lambda: adapter.editor.tell("initialized"))
    return {name: value for group in _GROUPS for name, value in group.capabilities.items()}


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> bool:
    """Whether all is at rest. A model that is still loading cannot be stopped."""
    adapter = Adapter(Editor(Sender(outgoing)))
    worker = threading.Thread(target=_work, args=[adapter], name="nldebug dap", daemon=True)
    worker.start()
    farewell = None
    try:
        for frame in frames(incoming):
            try:
                request = Request.model_validate_json(frame)
            except ValidationError:
                adapter.editor.warn(f"Ignored a message that is no request: {frame[:80]!r}")
                continue
            if request.command == "disconnect":
                farewell = request
                break
            if not console.take_as_answer(adapter, request):
                adapter.tasks.put(partial(_dispatch, adapter, request))
    finally:
        adapter.tasks.put(None)
        worker.join(PATIENCE_AT_THE_END)
        adapter.close()
        if farewell:  # Only now, as an editor may end this process once it is answered.
            adapter.editor.respond(farewell)
    worker.join(PATIENCE_AT_THE_END)
    return not worker.is_alive()


def _work(adapter: Adapter) -> None:
    while task := adapter.tasks.get():
        try:
            task()
        except Exception as error:
            adapter.editor.warn(words_for(error))


def _dispatch(adapter: Adapter, request: Request) -> None:
    entry = _REQUESTS.get(request.command)
    if entry is None:
        adapter.editor.refuse(request, BadInput(f"nldebug has no request `{request.command}`."))
    elif entry.beside_run and adapter.is_running:
        adapter.driver.beside_run(partial(_answer, adapter, entry, request))
    else:
        adapter.request, adapter.sequels = request, []
        if _answer(adapter, entry, request):
            for sequel in adapter.sequels:
                sequel()


def _answer(adapter: Adapter, entry: Entry, request: Request) -> bool:
    try:
        body = entry.handler(adapter, entry.read(request.arguments))
    except Exception as error:
        adapter.editor.refuse(request, error)
        return False
    if body is not console.LATER:
        adapter.editor.respond(request, body)
    return True
