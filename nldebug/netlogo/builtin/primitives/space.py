"""Finding patches and turtles by where they are."""

from collections.abc import Callable, Iterable
from math import atan2, ceil, degrees, floor, inf, sqrt
from operator import attrgetter
from typing import Any

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agents import Patch, Turtle, dead, direction, normal_heading
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.grid import PATCH_DIAGONAL, bearing
from nldebug.netlogo.builtin.runtime.setters import assign
from nldebug.netlogo.builtin.runtime.values import (
    kind_of_value,
    number_in_message,
    text,
    wrong_type,
)
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import CompileError
from nldebug.netlogo.builtin.syntax.nodes import Node, Variable
from nldebug.netlogo.builtin.types import (
    AGENT,
    AGENTSET,
    LINK,
    NUMBER,
    PATCH,
    TURTLE,
    Logo,
    sets_of,
)
lazy from nldebug.netlogo.builtin.runtime.diffusion import diffused


def located(agent: Any) -> Any:
    if agent.kind == LINK:
        raise LogoError("Expected a turtle or a patch but got a link.")
    return agent


def patch_variable(node: Node) -> Variable:
    """The variable that a primitive's first input names."""
    named = node.args[0]
    if named.op != nodes.VARIABLE or named.subject.owners != PATCH:
        raise CompileError("Expected a patch variable here.", named.token)
    variable: Variable = named.subject
    return variable


def _patch_reporter(names: str, inputs: str, python: str, agents: str) -> None:
    helpers = direction, normal_heading
    template(names, f"{inputs} -> patch|nobody", f"w.grid.{python}", *helpers, agents=agents)


_TURNED = "patch_along({{me}}, {{direction}}({{normal_heading}}({})), {{1}})"
_patch_reporter("patch", "number number", "patch_at({0}, {1})", "OTPL")
_patch_reporter("patch-at", "number number", "patch_at({0} + {me}.x, {1} + {me}.y)", "TP")
_patch_reporter("patch-ahead", "number", "patch_along({me}, {me}.ahead(), {0})", "T")
_patch_reporter("patch-at-heading-and-distance", "number number", _TURNED.format("{0}"), "TP")
_patch_reporter("patch-right-and-ahead", "number number", _TURNED.format("{me}.heading + {0}"), "T")
_patch_reporter("patch-left-and-ahead", "number number", _TURNED.format("{me}.heading - {0}"), "T")
template("patch-here", "-> patch", "{here}", agents="T")
template(
    "can-move?",
    "number -> boolean",
    "w.grid.patch_along({me}, {me}.ahead(), {0}).id >= 0",
    agents="T",
)


@form("neighbors", "-> patchset", agents="TP")
@form("neighbors4", "-> patchset", agents="TP")
def neighbors(e: Emitter, node: Node) -> Code:
    patch = e.me.patch
    return Code(f"({patch}.{node.op} or w.grid.{node.op}({patch}))", node.type, kind=str(PATCH))


def _of_breed(e: Emitter, node: Node, turtles: str) -> Code:
    if node.subject:
        result = e.temporary()
        turtle = e.temporary()
        e.line(f"{result} = []")
        with e.block(f"for {turtle} in {turtles}:"):
            e.line(f"if {turtle}.breed is {e.breed(node)}: {result}.append({turtle})")
    else:
        result = f"[*{turtles}]"
    return Code(result, node.type, kind=str(TURTLE))


@form("turtles-here <turtles>-here", "-> turtleset", agents="TP")
def turtles_here(e: Emitter, node: Node) -> Code:
    return _of_breed(e, node, f"{e.me.patch}.turtles")


@form("turtles-at <turtles>-at", "number number -> turtleset", agents="TP")
def turtles_at(e: Emitter, node: Node) -> Code:
    dx, dy = e.inputs(node)
    patch = f"w.grid.patch_at({dx} + {e.me.name}.x, {dy} + {e.me.name}.y)"
    return _of_breed(e, node, f"getattr({patch}, 'turtles', [])")


def standing_on(place: Logo, name: str, repeats: bool) -> Iterable[Turtle]:
    """If it `repeats`, a turtle appears once for each agent of the set that shares its patch."""
    if isinstance(place, AgentSet) and place.kind != LINK:
        found = [turtle for agent in place.living() for turtle in agent.patch.turtles]
        return found if repeats else list(dict.fromkeys(found))
    if not isinstance(place, Turtle | Patch):
        wrong_type(
            place,
            name,
            AGENT | AGENTSET if name == "TURTLES-ON" else TURTLE | PATCH | sets_of(TURTLE | PATCH),
        )
    if place.id < 0:
        raise dead(place)
    return place.patch.turtles


_TYPED_IN_JAVA = (
    "turtles", "with", "other", "turtles-here", "in-radius", "in-radius-nowrap", "in-cone",
    "in-cone-nowrap", "who-are-not", "link-neighbors", "in-link-neighbors", "out-link-neighbors",
)  # fmt: skip


def _repeats(e: Emitter, node: Node) -> bool:
    """NetLogo 7 drops repeats, except for a breed on what its compiler knows to be an agentset."""
    source = node.args[0]
    is_known = source.op in _TYPED_IN_JAVA or (source.op == "turtles-on" and source.subject)
    return e.program.version == 6 or bool(node.subject and is_known)


@form("turtles-on <turtles>-on", "turtle|patch|turtleset|patchset -> turtleset")
def turtles_on(e: Emitter, node: Node) -> Code:
    return _of_breed(
        e, node, e.call(standing_on, e.value(node.args[0]), e.title, _repeats(e, node))
    )


@primitive("at-points", "turtleset|patchset ~ list -> agentset", precedence=3, agents="OTP", like=0)
def at_points(world: World, me: Logo, agents: AgentSet, points: list[Logo]) -> AgentSet:
    found: dict[Any, None] = {}
    for point in points:
        if type(point) is not list or [type(part) for part in point] != [float, float]:
            raise LogoError(f"Invalid list of points: {text(points)}")
        found[world.grid.patch_at(me.x + point[0], me.y + point[1])] = None
    found.pop(NOBODY, None)
    return AgentSet(agents.kind, _among(world, agents, list(found)))


def _among(world: World, agents: AgentSet, patches: list[Patch]) -> list[Any]:
    """The members of a set that are on some patches, or are those patches, patch by patch."""
    if agents is world.patches:
        return patches
    found: list[Any] = patches if agents.kind == PATCH else _turtles_on(patches)
    if agents is world.turtles:
        return found
    if agents.name:
        return [turtle for turtle in found if turtle.breed is agents]
    return list(filter(agents.lookup().__contains__, found))


def _turtles_on(patches: list[Patch]) -> list[Turtle]:
    turtles: list[Turtle] = []
    for patch in patches:
        if patch.turtles:
            turtles += patch.turtles
    return turtles


def _in_scanning_order(kind: int, agents: list[Any]) -> list[Any]:
    if len(agents) < 2:
        return agents
    patches = sorted({agent.patch for agent in agents}, key=attrgetter("id"))
    return list(
        filter(set(agents).__contains__, patches if kind == PATCH else _turtles_on(patches))
    )


def _nearby(
    world: World,
    me: Logo,
    name: str,
    agents: AgentSet,
    radius: float,
    keep: Callable[[Iterable[Any]], list[Any]],
) -> AgentSet:
    """NetLogo scans the patches around, so the result is in their order and not the set's."""
    located(agents)
    if radius < 0:
        raise LogoError(f"{name} cannot take a negative radius.")
    size = len(agents.members) if isinstance(agents, Breed) else len(agents.agents)
    if radius > 2 and size < radius * radius:
        return AgentSet(agents.kind, _in_scanning_order(agents.kind, keep(agents.living())))
    return AgentSet(
        agents.kind, keep(_among(world, agents, world.grid.patches_around(me.patch, radius)))
    )


_AREA = "turtleset|patchset ~ {} -> turtleset|patchset"


@primitive("in-radius", _AREA.format("number"), precedence=3, agents="TP", like=0)
def in_radius(world: World, me: Logo, name: str, agents: AgentSet, radius: float) -> AgentSet:
    grid = world.grid
    x = me.x
    y = me.y
    width = grid.width if grid.wraps_x else inf
    height = grid.height if grid.wraps_y else inf

    def keep(candidates: Iterable[Any]) -> list[Any]:
        near = []
        margin = radius + 1.0
        if grid.left + margin < x < grid.right - margin and (
            grid.bottom + margin < y < grid.top - margin
        ):
            # No way round the world is short enough.
            for agent in candidates:
                dx, dy = agent.x - x, agent.y - y
                if sqrt(dx * dx + dy * dy) <= radius:
                    near.append(agent)
            return near
        for agent in candidates:
            dx, dy = abs(agent.x - x), abs(agent.y - y)
            if dx + dx > width:
                dx = width - dx
            if dy + dy > height:
                dy = height - dy
            if sqrt(dx * dx + dy * dy) <= radius:
                near.append(agent)
        return near

    if agents is not world.patches or me.kind != PATCH:
        return _nearby(world, me, name, agents, radius, keep)
    key = name, me.id, radius
    if (patches := grid.derived.get(key)) is None:
        grid.remember(key, patches := _nearby(world, me, name, agents, radius, keep).agents)
    return AgentSet(PATCH, patches)


@primitive("in-radius-nowrap", _AREA.format("number"), precedence=2, agents="TP", like=0)
def in_radius_nowrap(
    world: World, me: Logo, name: str, agents: AgentSet, radius: float
) -> AgentSet:
    """NetLogo takes every turtle of a patch that is well within reach, even across an edge."""
    here = me.patch

    def is_near(agent: Any) -> bool:
        there = agent.patch
        return straight_distance(agent.x, agent.y, me.x, me.y) <= radius or (
            agent.kind == TURTLE
            and world.grid.distance(there.x, there.y, here.x, here.y) <= radius - PATCH_DIAGONAL
        )

    return _nearby(world, me, name, agents, radius, lambda found: list(filter(is_near, found)))


def _images(wraps: bool, centre: float, radius: float, low: float, size: float) -> list[float]:
    """The shifts of those copies of a wrapped world that a circle may reach."""
    if not wraps:
        return [0.0]
    most = ceil(radius / size)
    first = floor((centre - radius - 1 - low) / size)
    last = floor((centre + radius + 1 - low) / size)
    return [size * n for n in range(max(first, -most), min(last, most) + 1)]


def _is_ahead(east: float, north: float, heading: float, half_angle: float) -> bool:
    """The platform's quick arctangent decides, except at the very edge of the cone."""
    beyond = abs((degrees(atan2(east, north)) - heading + 540.0) % 360.0 - 180.0) - half_angle
    if not -1e-9 < beyond < 1e-9:
        return beyond < 0.0
    off = abs(bearing(east, north) - heading)
    return off <= half_angle or 360.0 - off <= half_angle


@primitive("in-cone", _AREA.format("number number"), precedence=3, agents="T", like=0)
@primitive("in-cone-nowrap", _AREA.format("number number"), precedence=2, agents="T", like=0)
def in_cone(
    world: World, me: Turtle, name: str, agents: AgentSet, radius: float, angle: float
) -> AgentSet:
    if radius >= 0 and not 0 <= angle <= 360:
        fault = "a negative angle" if angle < 0 else "an angle greater than 360"
        raise LogoError(f"{name} cannot take {fault}.")
    grid = world.grid
    wrapping = name == "IN-CONE"
    x = me.x
    y = me.y
    half = angle / 2
    across = _images(wrapping and grid.wraps_x, x, radius, grid.left, grid.width)
    up = _images(wrapping and grid.wraps_y, y, radius, grid.bottom, grid.height)

    def sees(agent: Any) -> bool:
        for shift_x in across:
            for shift_y in up:
                east, north = agent.x + shift_x - x, agent.y + shift_y - y
                if sqrt(east * east + north * north) <= radius and (
                    not (east or north) or _is_ahead(east, north, me.heading, half)
                ):
                    return True
        return False

    return _nearby(world, me, name, agents, radius, lambda found: list(filter(sees, found)))


def straight_distance(x1: float, y1: float, x2: float, y2: float) -> float:
    return sqrt((x1 - x2) * (x1 - x2) + (y1 - y2) * (y1 - y2))


def heading_towards(world: World, me: Logo, target: Logo, wrapping: bool) -> float:
    if target is me:
        raise LogoError("No heading is defined from an agent to itself.")
    return world.grid.towards(me.x, me.y, located(target).x, target.y, wrapping)


@form("distance", "agent -> number", agents="TP")
@form("distance-nowrap", "agent -> number", agents="TP")
def distance(e: Emitter, node: Node) -> Code:
    (target,) = e.inputs(node)
    if target.type & LINK:
        target = target.respelled(e.call(located, target))
    first, again = e.twice(target)
    measure = "w.grid.distance" if node.op == "distance" else e.use(straight_distance)
    return Code(
        f"{measure}({first}.x, {again}.y, {e.me.name}.x, {e.me.name}.y)", NUMBER, bound=1e10
    )


def _measure(names: str, inputs: str, python: str, bound: float = 360.0) -> None:
    helpers = straight_distance, heading_towards
    template(names, f"{inputs} -> number", python, *helpers, agents="TP", bound=bound)


_measure("distancexy", "number number", "w.grid.distance({inputs}, {me}.x, {me}.y)", inf)
_measure("distancexy-nowrap", "number number", "{straight_distance}({inputs}, {me}.x, {me}.y)", inf)
_measure("towards", "agent", "{heading_towards}(w, {me}, {0}, True)")
_measure("towards-nowrap", "agent", "{heading_towards}(w, {me}, {0}, False)")
_measure("towardsxy", "number number", "w.grid.towards({me}.x, {me}.y, {inputs})")
_measure("towardsxy-nowrap", "number number", "w.grid.towards({me}.x, {me}.y, {inputs}, False)")


def spread(world: World, variable: Variable, share: float, directions: int) -> None:
    if not 0 <= share <= 1:
        raise LogoError(f"{number_in_message(share)} is not in the range 0.0 to 1.0")
    patches = world.grid.patches
    slot = variable.slot
    before = list(map(attrgetter(slot), patches))
    if set(map(type, before)) != {float}:
        patch, value = next(
            pair for pair in zip(patches, before, strict=True) if type(pair[1]) is not float
        )
        held = "NOBODY" if value is NOBODY else f"the {kind_of_value(value)} {text(value)}"
        raise LogoError(
            f"{patch} should contain a number in the {variable.name.upper()} variable, "
            f"but contains {held} instead"
        )
    for patch, value in zip(patches, diffused(world.grid, before, share, directions), strict=True):
        if variable.built_in:
            assign(patch, variable, value)
        else:
            setattr(patch, slot, value)


@form("diffuse", "reference number", agents="O", switches=True)
@form("diffuse4", "reference number", agents="O", switches=True)
def diffuse(e: Emitter, node: Node) -> None:
    share = e.operand(node.args[1], NUMBER)
    e.line(
        e.call(spread, "w", e.use(patch_variable(node)), share, 4 if node.op == "diffuse4" else 8)
    )
