"""The observer, turtles, patches and links.

Turtles and patches share `x`, `y` and `patch`, so that most primitives need not tell them apart.
A model's own variables are further slots, added by `agent_classes`.
"""

from math import floor, fmod, radians
from typing import Any, ClassVar

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.runtime.agentsets import Breed
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.java.strictmath import sin_cos
from nldebug.netlogo.builtin.runtime.ordered_agents import FEW, OrderedAgentSet, without_member
from nldebug.netlogo.builtin.types import Logo

INFINITESIMAL = 3.2e-15
BEYOND_EDGE = "Cannot move turtle beyond the world's edge."


class Observer:
    """The observer. Its slots are the global variables."""

    __slots__ = ()
    id = 0
    kind = types.OBSERVER
    x = y = 0.0

    def __str__(self) -> str:
        return "observer"


class Agent:
    """What turtles, patches and links have in common."""

    __slots__ = ("color", "id", "label", "label_color")
    kind: ClassVar[int]
    id: int
    """Negative once the agent is dead."""
    color: Logo
    label: Logo
    label_color: Logo

    def reset(self) -> None:
        """Zero the variables that the model declares for every agent of this kind."""


class Patch(Agent):
    """One square of the world, and the turtles on it."""

    __slots__ = ("key", "neighbors", "neighbors4", "patch", "turtles", "x", "y")
    kind = types.PATCH
    neighbors: list[Patch] | None
    neighbors4: list[Patch] | None

    def __init__(self, index: int, x: float, y: float) -> None:
        self.id = self.key = index
        self.x = x
        self.y = y
        self.patch = self
        self.turtles: list[Turtle] | OrderedAgentSet[Turtle] = []
        """In order of arrival."""
        self.neighbors = self.neighbors4 = None
        self.clear()

    def clear(self) -> None:
        self.color = 0.0
        self.label = ""
        self.label_color = 9.9
        self.reset()

    def __str__(self) -> str:
        return f"patch {int(self.x)} {int(self.y)}"


class TurtleOrLink(Agent):
    """An agent that has a breed and a shape, and can die."""

    __slots__ = ("breed", "hidden", "key", "shape", "world")
    breed: Breed
    hidden: bool
    key: Any
    """Its place in the order of its breed."""
    shape: str
    world: Any
    """The `World` that it lives in, which is defined in terms of agents."""

    def join(self, breed: Breed) -> None:
        """Take on a breed's shape and variables, keeping those that the old breed shares."""
        for slot in self.breed.slots:
            if slot not in breed.slots:
                delattr(self, slot)
        for slot in breed.slots:
            if slot not in self.breed.slots:
                setattr(self, slot, 0.0)
        self.breed = breed
        self.shape = breed.default_shape()


def normal_heading(heading: float) -> float:
    return heading if 0.0 <= heading < 360.0 else fmod(fmod(heading, 360.0) + 360.0, 360.0)


def heading_difference(first: float, second: float) -> float:
    difference = normal_heading(first) - normal_heading(second)
    if -180 < difference <= 180:
        return difference
    return difference - 360 if difference > 0 else difference + 360


def snap_to_zero(value: float) -> float:
    return 0.0 if -INFINITESIMAL < value < INFINITESIMAL else value


_WHOLE_DIRECTIONS: dict[float, tuple[float, float]] = {}


def direction(heading: float) -> tuple[float, float]:
    """The step east and north along a heading between 0 and 360."""
    step = _WHOLE_DIRECTIONS.get(heading)
    if step is None:
        step = sin_cos(radians(heading))
        if not heading % 1.0:
            step = _WHOLE_DIRECTIONS[heading] = snap_to_zero(step[0]), snap_to_zero(step[1])
    return step


class Turtle(TurtleOrLink):
    """An agent that moves, taking along the turtles tied to it."""

    __slots__ = (
        "heading",
        "links",
        "patch",
        "pen_mode",
        "pen_size",
        "size",
        "step",
        "step_heading",
        "who",
        "x",
        "y",
    )  # fmt: skip
    kind = types.TURTLE
    who: float
    x: float
    y: float
    heading: float
    patch: Patch
    size: float
    pen_size: float
    pen_mode: str
    links: list[Link] | OrderedAgentSet[Link]
    """In order of attachment."""
    step_heading: float
    step: tuple[float, float]
    """The `direction` of `step_heading`, the heading at the last move."""

    def clone(self) -> Turtle:
        raise NotImplementedError

    def ahead(self) -> tuple[float, float]:
        if self.heading != self.step_heading:
            self.step_heading = self.heading
            self.step = direction(self.heading)
        return self.step

    def place(self, x: float, y: float, moved: set[Turtle] | None = None) -> bool:
        """Go to a point, wrapping if allowed. False if it lies beyond a wall."""
        world = self.world
        old_x = self.x
        old_y = self.y
        grid = world.grid
        if grid.left <= x < grid.right and grid.bottom <= y < grid.top:
            self.x, self.y = x, y
            patch = grid.columns[floor(x + 0.5)][floor(y + 0.5)]
        elif point := grid.wrapped(x, y):
            self.x, self.y = point
            patch = grid.patch_at(*point)
        else:
            return False
        if patch is not self.patch:
            if len(occupants := self.patch.turtles) < FEW:
                occupants.remove(self)
            else:
                self.patch.turtles = without_member(self, occupants)
            patch.turtles.append(self)
            self.patch = patch
        if world.drawing and self.pen_mode != "up":
            world.drawing.trail(self, old_x, old_y, x, y)
        if world.has_ties:
            followers, moved = self._followers(moved)
            for turtle in followers:
                turtle.place(turtle.x + (x - old_x), turtle.y + (y - old_y), moved)
        return True

    def jump(self, distance: float) -> bool:
        heading = self.heading
        if heading != self.step_heading:
            self.step_heading = heading
            self.step = _WHOLE_DIRECTIONS.get(heading) or direction(heading)
        east, north = self.step
        return self.place(self.x + distance * east, self.y + distance * north)

    def turn_to(self, heading: float, moved: set[Turtle] | None = None) -> None:
        before = self.heading
        self.heading = heading if 0.0 <= heading < 360.0 else normal_heading(heading)
        if self.world.has_ties:
            self._rotate_followers(heading_difference(heading, before), moved)

    def _followers(self, moved: set[Turtle] | None) -> tuple[list[Turtle], set[Turtle]]:
        moved = moved or {self}
        tied = [link.other(self) for link in self.links if link.pulls(self)]
        followers = [turtle for turtle in dict.fromkeys(tied) if turtle not in moved]
        return followers, moved.union(followers)

    def _rotate_followers(self, turn: float, moved: set[Turtle] | None) -> None:
        grid = self.world.grid
        x = self.x
        y = self.y
        followers, moved = self._followers(moved)
        for turtle in followers:
            if radius := grid.distance(self.x, self.y, turtle.x, turtle.y):
                angle = radians(grid.towards(self.x, self.y, turtle.x, turtle.y) + turn)
                sine, cosine = sin_cos(abs(angle))
                east, north = snap_to_zero(-sine if angle < 0 else sine), snap_to_zero(cosine)
                if not turtle.place(x + radius * east, y + radius * north, moved):
                    continue
            if any(
                link.tie_mode == "fixed" and link.pulls(self) and link.other(self) is turtle
                for link in self.links
            ):
                turtle.turn_to(turtle.heading + turn, moved)

    def die(self) -> None:
        if self.id >= 0:
            for link in list(self.links):
                link.die()
            self.patch.turtles = without_member(self, self.patch.turtles)
            self.breed.unregister(self)
            self.id = -1
            self.who = -1.0
            self.world.deaths += 1

    def __str__(self) -> str:
        return f"{self.breed.singular} {self.id}"


class Link(TurtleOrLink):
    """An agent that joins two turtles."""

    __slots__ = ("end1", "end2", "thickness", "tie_mode")
    kind = types.LINK
    end1: Turtle
    end2: Turtle
    thickness: float
    tie_mode: str

    def other(self, end: Turtle) -> Turtle:
        return self.end2 if self.end1 is end else self.end1

    def pulls(self, root: Turtle) -> bool:
        return self.tie_mode != "none" and (self.end1 is root or not self.breed.directed)

    def attach(self) -> None:
        self.key = (self.end1.id, self.end2.id, self.breed.index)
        self.breed.register(self)
        self.end1.links.append(self)
        self.end2.links.append(self)

    def detach(self) -> None:
        self.breed.unregister(self)
        for end in self.end1, self.end2:
            end.links = without_member(self, end.links)
        links = self.world.links
        if self.breed is links and not links.members:
            links.directed = None

    def die(self) -> None:
        if self.id >= 0:
            self.detach()
            self.id = -1
            self.tie_mode = "none"
            self.world.deaths += 1

    def __str__(self) -> str:
        return f"{self.breed.singular} {self.end1.id} {self.end2.id}"


def dead(agent: Any) -> LogoError:
    return LogoError(
        f"That {'patch' if agent.kind == types.PATCH else agent.breed.singular} is dead."
    )
