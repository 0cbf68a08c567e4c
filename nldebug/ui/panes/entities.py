"""A group's entities as a table. Only the rows in view exist in Tk, however many there are."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.target import Entity, Table
from nldebug.ui.bus import Selected, Tabled
from nldebug.ui.list_view import ListView, Row
from nldebug.ui.pane import Pane
from nldebug.ui.parts import AutoScrollbar, Field, on_enter, on_wheel, panel, tip, truncated
from nldebug.ui.sort_and_filter import sort_and_filter
from nldebug.ui.theme import SMALL
from nldebug.ui.threads import in_background
from nldebug.ui.values import brief, is_number, moment_of, own_first

LIVE_ROWS = 1500
"""A larger table is read only at rest: reading it would hold up the run."""
SETTLE_SECONDS = 0.3
MOST_COLUMNS = 40
GAP = "  "
"""Keeps text clear of a right-aligned number before it."""


def _is_sparse(column: Sequence[Any]) -> bool:
    some = column[:: len(column) // 100 + 1]
    return 2 * sum(value is None for value in some) > len(some)


class EntitiesPane(Pane):
    """A table of one group's variables, which can be sorted and filtered."""

    title = "Entities"
    dock = "right"

    def build(self) -> None:
        px = self.look.px
        self.table = Table([], {})
        self.order: Sequence[int] = ()
        self._group = ""
        self._groups = list[str]()
        self._step = self._first = 0
        self._headings: list[str] = []
        self._sorted_by: str | None = None
        self._descending = self._is_ordering = self._must_reorder = self._must_reveal = False
        self._newest = self.table
        row = panel(self.body, self.look)
        row.pack(fill="x", padx=px(10), pady=(0, px(2)))
        self.group = ttk.Combobox(row, width=10)
        self.group.pack(side="left")
        self.group.bind("<<ComboboxSelected>>", lambda _: self._group_chosen())
        on_enter(self.group, self._group_chosen)
        tip(self.group, "Choose a group, or write one in the model's language")
        self.filter = Field(row, self.look, "filter: a word, or x < 5")
        self.filter.pack(side="left", fill="both", expand=True, padx=(px(4), 0))
        self.filter.on_change = lambda: self.link.later(0.1, self._update_order)
        self._build_list_view()
        self._feed = self.link.feed(self._read, self._was_read, self.show_error, every=0.5)
        self._feed.is_ready = self._is_worth_reading
        self.link.bus.on(Selected, lambda _: self._reveal_selection())

    def _build_list_view(self) -> None:
        self.list_view = list_view = ListView(self.body, self.look, "None.")
        list_view.pack(fill="both", expand=True, padx=(self.look.px(6), 0))
        tree = list_view.tree
        across = AutoScrollbar(list_view, list_view.tree.xview, "horizontal")
        across.grid(row=1, column=0, sticky="ew")
        tree.configure(show="headings", selectmode="none", yscrollcommand=lambda *_: None)
        tree.configure(xscrollcommand=across.set)
        list_view.bar.configure(command=self._scrolled)
        tree.bind("<Configure>", lambda _: self._draw())
        tree.bind("<Button-1>", self._clicked)
        on_wheel(tree, self._wheeled)
        for key, rows in {"Up": -1, "Down": 1, "Prior": -10, "Next": 10}.items():
            tree.bind(f"<{key}>", partial(self._moved, rows))
        for key, rows in {"Home": -(10**9), "End": 10**9}.items():
            tree.bind(f"<{key}>", partial(self._moved, rows))

    # Reading.

    def _is_worth_reading(self) -> bool:
        link = self.link
        if len(self._newest.names) <= LIVE_ROWS:
            return True
        if link.is_running:
            self._count()
        return not link.is_running and time.perf_counter() - link.changed_at > SETTLE_SECONDS

    def _read(self, target: Any) -> tuple[list[str], Tabled]:
        groups = list(target.groups())
        found = target.inspect(self._group or groups[0])
        if isinstance(found, Entity):
            found = Table([found.name], {name: [value] for name, value in found.variables.items()})
        every = found.columns
        fullest_first = sorted(every, key=lambda name: _is_sparse(every[name]))
        columns = {name: every[name] for name in own_first(target, fullest_first)}
        return groups, Tabled(Table(found.names, columns), moment_of(target))

    def _was_read(self, found: tuple[list[str], Tabled]) -> None:
        groups, tabled = found
        if groups != self._groups:
            self._groups = groups
            self.group.configure(values=groups)
            self.group.set(self._group or groups[0])
        self._newest = tabled.table
        self._step = tabled.moment[0]
        self.link.bus.publish(tabled)
        self._update_order()

    def _group_chosen(self) -> None:
        self.group.selection_clear()
        self._group = self.group.get().strip()
        self._first = 0
        self._newest = Table([], {})
        self._feed.refresh()

    def _update_order(self) -> None:
        self._must_reorder = self._is_ordering
        if self._is_ordering:
            return
        table = self._newest
        wanted = (self.filter.get(), self._sorted_by, self._descending)

        def ordered(order: Sequence[int] | BaseException) -> None:
            self._is_ordering = False
            self.table = table
            if isinstance(order, BaseException):
                self.show_error(order)
                self.order = ()
            else:
                self.show_error(None)
                self.order = order
            if self._must_reveal:
                self._reveal_selection()
            self._draw()
            if self._must_reorder:
                self._update_order()

        self._is_ordering = True
        self.link.when_done(
            in_background(lambda: sort_and_filter(table, *wanted)), ordered, ordered
        )

    # Drawing.

    def _room(self) -> int:
        row = int(ttk.Style().lookup("List.Treeview", "rowheight"))
        return max(self.list_view.tree.winfo_height() // row - 1, 1)

    def _draw(self) -> None:
        room = self._room()
        count = len(self.order)
        self._first = first = max(min(self._first, count - room), 0)
        picked = set(self.link.selected)
        rows = [self._row(row, picked) for row in self.order[first : first + room]]
        if (headings := ["", *self.table.columns][:MOST_COLUMNS]) != self._headings:
            self._headings = headings
            self._lay_columns(rows)
        self.list_view.show(rows)
        if count:
            self.list_view.bar.set(first / count, (first + room) / count)
        else:
            self.list_view.bar.set(0, 1)
        self._count()

    def _count(self) -> None:
        shown = len(self.order)
        count = len(self.table.names)
        is_old = count > LIVE_ROWS and self._step != self.link.status.step
        of = f"{shown:,} of {count:,}" if shown != count else f"{count:,}"
        self.note.say(of + (f", as at step {self._step:,}" if is_old else ""))

    def _row(self, row: int, picked: set[str]) -> Row:
        name = self.table.names[row]
        columns = list(self.table.columns.values())[: MOST_COLUMNS - 1]
        cells = (self._cell(column[row]) for column in columns)
        return (name, *cells), "picked" if name in picked else ""

    def _cell(self, value: Any) -> str:
        text = "" if value is None else truncated(brief(self.session, value, 4), 40)
        return text if is_number(value) else GAP + text

    def _lay_columns(self, rows: Sequence[Row]) -> None:
        look = self.look
        layout = []
        for index, heading in enumerate(self._headings):
            cells = [cells[index] for cells, _ in rows]
            if index == 0:  # The last name is likely the longest.
                cells += self.table.names[-1:]
            widest = max(look.width(max(cells, key=len, default="")), look.width(heading, SMALL))
            column = self.table.columns.get(heading, ())
            anchor = "e" if any(map(is_number, column[:50])) else "w"
            layout.append(
                (min(max(widest / look.density + 22, 58 if index else 96), 150), anchor, False)
            )
        self.list_view.lay_out(layout)
        for index, (_, anchor, _) in enumerate(layout):
            sort = partial(self._sort, self._headings[index] or None)
            self.list_view.tree.heading(index, anchor=anchor, command=sort)  # type: ignore[call-overload]
        self._label_columns()

    def _label_columns(self) -> None:
        for index, heading in enumerate(self._headings):
            is_key = (heading or None) == self._sorted_by and bool(heading or self._descending)
            arrow = " \u25be" if self._descending else " \u25b4"
            text = GAP + heading if heading else "name"
            self.list_view.tree.heading(index, text=text + arrow if is_key else text)

    # The user.

    def _sort(self, by: str | None) -> None:
        self._descending = by == self._sorted_by and not self._descending
        self._sorted_by = by
        self._first = 0
        self._label_columns()
        self._update_order()

    def _place_of_selection(self) -> int | None:
        try:
            return self.order.index(self.table.names.index(self.link.selected[0]))
        except IndexError, ValueError:
            return None

    def _reveal_selection(self) -> None:
        place = self._place_of_selection()
        room = self._room()
        # A breakpoint selects before the table of its step has been read.
        self._must_reveal = not self._feed.is_current and not self.link.is_running
        if place is not None and not self._first <= place < self._first + room:
            if place == self._first - 1:
                self._first -= 1
            elif place == self._first + room:
                self._first += 1
            else:
                self._first = place - room // 2
        self._draw()

    def _clicked(self, event: Any) -> None:
        if self.list_view.tree.identify_region(event.x, event.y) == "cell":
            self.list_view.tree.focus_set()
            if cell := self.list_view.cell_at(event):
                self.link.select(self.list_view.rows[cell[0]][0][0])

    def _moved(self, rows: int, _: object) -> str:
        if self.order:
            place = self._place_of_selection()
            place = min(max((-1 if place is None else place) + rows, 0), len(self.order) - 1)
            self.link.select(self.table.names[self.order[place]])
        return "break"

    def _wheeled(self, notches: int, event: Any) -> None:
        if event.state & 1:  # Shift
            self.list_view.tree.xview_scroll(notches * self.look.px(40), "units")
        else:
            self._scrolled("scroll", 3 * notches)

    def _scrolled(self, how: str, amount: Any, unit: str = "units") -> None:
        if how == "moveto":
            self._first = round(float(amount) * len(self.order))
        else:
            self._first += int(amount) * (self._room() if unit == "pages" else 1)
        self._draw()
