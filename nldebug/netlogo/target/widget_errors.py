"""Errors in the code of plots, pens and monitors, which do not stop a run."""

from contextlib import suppress

from nldebug.debugger.target import TargetIO
from nldebug.errors import BadInput, Failure, ModelError, Unsupported
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.files.model import ModelFile, WidgetCode


class WidgetErrors:
    """Gives a notice for the first error of each piece of code, however often the run restarts."""

    def __init__(self, io: TargetIO) -> None:
        self._io = io
        self._shown: set[WidgetCode] = set()
        self._file = ""
        self._version: object = None

    def listen_to(self, engine: Engine, model: ModelFile) -> None:
        """Call it for each new engine. After an edit, all errors are shown afresh."""
        version = model.text, engine.sources
        is_new = version != self._version
        if is_new:
            self._version = version
            self._file = model.path.name
            self._shown.clear()
        engine.report_plot_errors(self.report)
        if is_new and model.version >= (6,):  # NetLogo's window converts older monitors first.
            self._check_monitors(engine, model)

    def report(self, code: WidgetCode, failure: Failure) -> None:
        input_log = self._io.input_log
        # A replay shows no notices.
        if code in self._shown or (input_log and input_log.is_replaying):
            return
        self._shown.add(code)
        agent = "" if failure.agent in (None, "observer") else f", run by {failure.agent}"
        place = f"{self._file}:{code.line}"
        self._io.notice(f"{place}: {code.widget}{agent}: {ModelError(failure)}")

    def _check_monitors(self, engine: Engine, model: ModelFile) -> None:
        """Only the window evaluates monitors, but any front end can say that one is broken."""
        codes = [monitor.widget_code for monitor in model.monitors]
        together = " ".join(f"({code.text}\n)" for code in codes)
        if codes and _syntax_error(engine, f"(list {together})"):
            for code in codes:
                if message := _syntax_error(engine, code.text):
                    self.report(code, Failure(message))


def _syntax_error(engine: Engine, reporter: str) -> str | None:
    try:
        with suppress(Unsupported):
            engine.check_syntax(reporter)
    except BadInput as error:
        return str(error)
    return None
