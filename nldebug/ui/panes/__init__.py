"""The panes, in the order in which they fill their docks. A new one is a file, and a line here."""

from nldebug.ui.pane import Pane
from nldebug.ui.panes.breakpoints import BreakpointsPane
from nldebug.ui.panes.code import CodePane
from nldebug.ui.panes.console import ConsolePane
from nldebug.ui.panes.controls import ControlsPane
from nldebug.ui.panes.entities import EntitiesPane
from nldebug.ui.panes.inspector import InspectorPane
from nldebug.ui.panes.plots import PlotsPane
from nldebug.ui.panes.stack import StackPane
from nldebug.ui.panes.structure import StructurePane
from nldebug.ui.panes.timeline import TimelinePane
from nldebug.ui.panes.watches import WatchesPane
from nldebug.ui.panes.world import WorldPane

PANES: tuple[type[Pane], ...] = (
    ControlsPane,
    CodePane,
    WorldPane,
    StructurePane,
    PlotsPane,
    BreakpointsPane,
    WatchesPane,
    ConsolePane,
    EntitiesPane,
    StackPane,
    InspectorPane,
    TimelinePane,
)
