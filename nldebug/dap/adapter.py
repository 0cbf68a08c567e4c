"""What the requests share. The breakpoints outlast a restart, and the rest does not."""

from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from nldebug.dap.breakpoints import BreakpointMap
from nldebug.dap.driver import Driver
from nldebug.dap.editor import Editor
from nldebug.dap.messages import Request
from nldebug.dap.variable_tree import VariableTree
from nldebug.errors import BadInput


class Adapter:
    """The state of one connection to an editor, which each request's handler is given."""

    request: Request
    """The one that is being answered."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.tasks: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self.follow_ups: list[Callable[[], object]] = []
        self.breakpoints = BreakpointMap(editor)
        self.folder = Path.cwd()
        """Where the editor started us, whatever `cwd` a launch has had since."""
        self.launched: Driver | None = None
        self.is_configured = self.is_closed = False

    @property
    def driver(self) -> Driver:
        if self.launched is None:
            raise BadInput("No model is open.")
        return self.launched

    @property
    def is_running(self) -> bool:
        return self.launched is not None and self.launched.is_running

    @property
    def tree(self) -> VariableTree:
        """The model at rest."""
        return self.driver.tree

    def after_response(self, follow_up: Callable[[], object]) -> None:
        """The protocol wants a response before the events that follow from it."""
        self.follow_ups.append(follow_up)

    def close_model(self) -> None:
        launched = self.launched
        self.launched = None
        if launched:
            launched.close()
        self.breakpoints.detach()

    def close(self) -> None:
        self.is_closed = True
        self.close_model()
