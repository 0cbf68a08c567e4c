"""Watches: expressions whose values are kept in view, and can be plotted."""

from typing import Any

from nldebug.errors import BadInput, ModelError
from nldebug.ui.bus import Plotted
from nldebug.ui.list_view import ListView, Row
from nldebug.ui.pane import Pane
from nldebug.ui.panes.breakpoints import CROSS
from nldebug.ui.parts import Field, on_enter
from nldebug.ui.values import brief, is_number

SWITCH, EXPRESSION, VALUE, PLOT, REMOVE = range(5)


class WatchesPane(Pane):
    """Adds, edits, switches and plots watches."""

    title = "Watches"
    dock = "bottom"
    share = 1.35

    def build(self) -> None:
        px = self.look.px
        self._order: list[str] = []
        self._off: set[str] = set()
        self._plotted: list[str] = []
        self._values: dict[str, tuple[str, str]] = {}
        """Each watch that is on: its text, and whether that is a number, a value or an error."""
        self.field = Field(self.body, self.look, "an expression")
        self.field.pack(fill="x", padx=px(10), pady=(0, px(4)))
        on_enter(self.field, self._add)
        self.field.on_change = lambda: self.show_error(None)
        self.list_view = list_view = ListView(
            self.body,
            self.look,
            "Keep a value in view, or plot it. Or right-click one in the Inspector.",
        )
        fixed = [(38, "center", False), (22, "center", False)]
        list_view.lay_out([(26, "e", False), (85, "w", True), (70, "e", True), *fixed])
        list_view.pack(fill="both", expand=True)
        list_view.tree.bind("<Button-1>", self._clicked)
        list_view.tree.bind("<Double-Button-1>", self._double_clicked)
        list_view.tree.bind("<space>", lambda _: self._act(list_view.chosen(), SWITCH))
        list_view.tree.bind("<Delete>", lambda _: self._act(list_view.chosen(), REMOVE))
        on_enter(list_view.tree, lambda: self._edit(list_view.chosen()))
        self.link.feed(self._read, self._show)

    def _read(self, target: Any) -> dict[str, tuple[str, str]]:
        found = {}
        for expression in self.session.watched:
            try:
                value = target.evaluate(expression)
                kind = "number" if is_number(value) else "value"
                found[expression] = brief(self.session, value), kind
            except (ModelError, BadInput) as error:
                found[expression] = str(error), "error"
        return found

    def _show(self, values: dict[str, tuple[str, str]]) -> None:
        """The session has the watches that are on, which the console can change too."""
        self._values = values
        kept = [each for each in self._order if each in values or each in self._off]
        self._order = list(dict.fromkeys([*kept, *values]))
        self._plot([each for each in self._plotted if each in values])
        self.list_view.show([self._row(each) for each in self._order])

    def _row(self, expression: str) -> Row:
        text, kind = self._values.get(expression, ("", "off"))
        is_plotted = expression in self._plotted
        if is_plotted:
            plot = "hide"
        elif kind == "number":
            plot = "plot"
        else:
            plot = ""
        cells = "\u25cb" if kind == "off" else "\u25cf", expression, text, plot, CROSS
        return cells, {"off": "faint", "error": "red"}.get(kind, "blue" if is_plotted else "")

    def _add(self) -> None:
        if text := self.field.get().strip():
            self.attempt(lambda: self.session.watch(text), lambda: self.field.put(""))

    def _clicked(self, event: Any) -> None:
        if cell := self.list_view.cell_at(event):
            self._act(*cell)

    def _double_clicked(self, event: Any) -> str:
        row, column = self.list_view.cell_at(event) or (None, None)
        if column == EXPRESSION:
            self._edit(row)
        elif column in (SWITCH, PLOT):
            self._clicked(event)
        return "break"

    def _act(self, row: int | None, column: int) -> None:
        if row is None:
            return
        expression = self._order[row]
        text, kind = self._values.get(expression, ("", "off"))
        if column == SWITCH and kind == "off":
            self.attempt(
                lambda: self.session.watch(expression), lambda: self._off.discard(expression)
            )
        elif column in (SWITCH, REMOVE):
            self._off = self._off | {expression} if column == SWITCH else self._off - {expression}
            self.attempt(lambda: self._unwatch(expression))
        elif column == PLOT and expression in self._plotted:
            self._plot([each for each in self._plotted if each != expression])
        elif column == PLOT and kind == "number":
            self._plot([*self._plotted, expression])
        else:
            self.show_error(text if kind == "error" else None)

    def _unwatch(self, expression: str) -> None:
        if expression in self.session.watched:
            self.session.unwatch(expression)

    def _edit(self, row: int | None) -> None:
        if row is None:
            return
        old = self._order[row]

        def replace(new: str) -> None:
            self.session.watch(new)
            if new != old:
                self._unwatch(old)

        def accept(text: str) -> None:
            self._off.discard(old)
            self.attempt(lambda: replace(text.strip()), self.list_view.end_edit)

        self.list_view.edit(row, EXPRESSION, old, accept)

    def _plot(self, expressions: list[str]) -> None:
        if expressions != self._plotted:
            self._plotted = expressions
            self.link.bus.publish(Plotted(expressions))
            self.attempt(lambda: self.session.sample(expressions))
