"""Everything that changes during a run, reachable from one object."""

import time
from pathlib import Path
from typing import Any

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.agent_classes import AgentClasses, own_slots
from nldebug.netlogo.builtin.runtime.agents import Link, Patch, Turtle
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.grid import Grid
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.model_io import ModelIO, OpenFile, new_seed
from nldebug.netlogo.builtin.runtime.plots import Plot
from nldebug.netlogo.builtin.runtime.values import ExtensionObject
from nldebug.netlogo.builtin.types import OBSERVER, PATCH, TURTLE
from nldebug.netlogo.files.model import ModelFile, Output
lazy from nldebug.netlogo.builtin.runtime.drawing import Drawing

NO_TICKS = -1.0
VERSIONS = {6: "6.4.0", 7: "7.0.4"}


class World:
    """The state of one run. It is plain data, but for `agent_classes` and `model_io`."""

    def __init__(self, model: ModelFile, agent_classes: AgentClasses, model_io: ModelIO) -> None:
        self.agent_classes = agent_classes
        self.model_io = model_io
        self.version = 7 if model.is_xml else 6
        self.main_rng = MersenneTwister(new_seed(), signed_words=self.version == 6)
        self.plot_rng = MersenneTwister(new_seed(), signed_words=self.version == 6)
        self.rng = self.main_rng
        """The generator of the code that is running."""
        self.observer = agent_classes.observer()
        self.observer.reset()
        self.breeds: list[Breed] = []
        for declared in agent_classes.structure.breeds:
            superset = None
            if declared.index >= 2:  # All turtles and all links come first.
                superset = self.breeds[0 if declared.kind == TURTLE else 1]
            names = (declared.plural, declared.singular)
            slots = own_slots(declared.variables)
            self.breeds.append(Breed(declared.kind, names, declared.index, slots, superset))
            self.breeds[-1].directed = declared.directed
        self.turtles, self.links = self.breeds[:2]
        self.link_breed_count = sum(breed.kind != TURTLE for breed in self.breeds[2:])
        self.turtle_shapes = list(model.turtle_shapes or ["default"])
        self.link_shapes = list(model.link_shapes or ["default"])
        self.next_who = 0
        self.deaths = 0
        """Rises whenever agents die, and never falls."""
        self.run_number = 0.0
        self.experiment_name = ""
        self.updates_plots = True
        self.has_ties = False
        self.drawing: Drawing | None = None
        """Only while a window shows the world."""
        self.ticks = NO_TICKS
        self.perspective = 0
        self.subject: Any = NOBODY
        view = model.view
        self.patch_size = float(view.patch_size)
        bounds = view.min_pxcor, view.max_pxcor, view.min_pycor, view.max_pycor
        self.lay_patches(bounds, (view.wraps_x, view.wraps_y))
        self.plots = [Plot(plot, self.version) for plot in model.plots]
        self.plot = self.plots[-1] if self.plots else None
        self.has_output_area = any(isinstance(widget, Output) for widget in model.widgets)
        self.output: list[str] = []
        self.timer_start = time.monotonic()
        self.last_times: dict[object, dict[int, float]] = {}
        """When each `every` last ran, for each agent."""
        self.directory: Path = model.path.parent
        self.files: dict[Path, OpenFile] = {}
        self.file: OpenFile | None = None
        self.serials: dict[str, int] = {}
        """How many objects each extension has made."""

    def lay_patches(self, bounds: tuple[int, int, int, int], wraps: tuple[bool, bool]) -> None:
        self.grid = Grid(bounds, wraps, self.agent_classes.patch)
        self.patches = AgentSet(PATCH, self.grid.patches, "patches")

    def resize(self, bounds: tuple[int, int, int, int]) -> None:
        if bounds != self.grid.bounds:
            self._start_over(bounds)

    def set_patch_size(self, size: float) -> None:
        """A headless NetLogo makes new patches for this too, and so loses all agents."""
        if size != self.patch_size:
            self.patch_size = size
            self._start_over(self.grid.bounds)

    def _start_over(self, bounds: tuple[int, int, int, int]) -> None:
        next_who = self.next_who
        self.clear_turtles()
        if self.version == 6:
            self.next_who = next_who
        else:
            self.ticks = NO_TICKS
            for patch in self.grid.patches:
                patch.id = -1
        self.lay_patches(bounds, (self.grid.wraps_x, self.grid.wraps_y))
        self.clear_drawing()
        self.reset_perspective()

    def reset_perspective(self) -> None:
        self.set_perspective(0, NOBODY)

    def set_perspective(self, perspective: int, subject: Any) -> None:
        self.perspective = perspective
        self.subject = subject

    def new_turtle(self, breed: Breed, patch: Patch, color: float, heading: float) -> Turtle:
        turtle: Turtle = self.agent_classes.turtle()
        turtle.world = self
        turtle.breed = breed
        turtle.shape = breed.default_shape()
        turtle.patch = patch
        turtle.x = patch.x
        turtle.y = patch.y
        turtle.color = color
        turtle.heading = heading
        turtle.step_heading = 0.0
        turtle.step = (0.0, 1.0)
        turtle.label = ""
        turtle.label_color = 9.9
        turtle.hidden = False
        turtle.size = 1.0
        turtle.pen_size = 1.0
        turtle.pen_mode = "up"
        turtle.reset()
        for slot in breed.slots:
            setattr(turtle, slot, 0.0)
        return self.admit(turtle)

    def admit(self, turtle: Turtle) -> Turtle:
        """Give a new turtle its number, and its place in its breed and on its patch."""
        turtle.id = turtle.key = self.next_who
        turtle.who = float(self.next_who)
        turtle.links = []
        self.next_who += 1
        turtle.breed.register(turtle)
        turtle.patch.turtles.append(turtle)
        return turtle

    def new_link(self, breed: Breed, end1: Turtle, end2: Turtle) -> Link:
        link: Link = self.agent_classes.link()
        link.id = 0
        link.world = self
        link.breed = breed
        link.end1 = end1
        link.end2 = end2
        link.color = 5.0
        link.label = ""
        link.label_color = 9.9
        link.hidden = False
        link.shape = breed.default_shape()
        link.thickness = 0.0
        link.tie_mode = "none"
        link.reset()
        for slot in breed.slots:
            setattr(link, slot, 0.0)
        link.attach()
        return link

    def find_link(self, breed: Breed, first: float, second: float) -> Any:
        """The link of a breed between two who numbers, or nobody."""
        link = breed.members.get((first, second, breed.index))
        if link is None and breed.directed is False:
            link = breed.members.get((second, first, breed.index))
        return link or NOBODY

    def register(self, made: ExtensionObject) -> None:
        made.serial = self.serials.get(made.extension, 0)
        self.serials[made.extension] = made.serial + 1

    def clear_links(self) -> None:
        for link in self.links.members.values():
            link.end1.links = []
            link.end2.links = []
        for breed in self.breeds:
            if breed.kind != TURTLE:
                breed.clear()
        self.links.directed = None
        self.has_ties = False
        self.deaths += 1

    def clear_turtles(self) -> None:
        self.clear_links()
        for turtle in self.turtles.members.values():
            turtle.patch.turtles = []
        for breed in self.breeds:
            breed.clear()
        self.next_who = 0
        self.deaths += 1

    def clear_patches(self) -> None:
        for patch in self.grid.patches:
            patch.clear()

    def clear_globals(self) -> None:
        for variable in self.agent_classes.structure.variables[OBSERVER]:
            if variable.control is None:
                setattr(self.observer, variable.slot, 0.0)

    def clear_plots(self) -> None:
        for plot in self.plots:
            plot.clear()

    def clear_drawing(self) -> None:
        if self.drawing:
            self.drawing.clear()

    def clear_all(self) -> None:
        self.clear_drawing()
        self.clear_turtles()
        self.clear_patches()
        self.clear_globals()
        self.clear_plots()
        self.reset_perspective()
        self.ticks = NO_TICKS
        self.output = []
        self.serials = {}
