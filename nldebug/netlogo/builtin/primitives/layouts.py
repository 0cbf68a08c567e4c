"""Arranging the turtles of a network."""

from collections import Counter
from math import radians, sqrt

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.arithmetic import total
from nldebug.netlogo.builtin.primitives.registry import primitive
from nldebug.netlogo.builtin.runtime.agents import Turtle, direction
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.grid import Grid
from nldebug.netlogo.builtin.runtime.java import strictmath
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import Logo


def _clamp(value: float, low: float, high: float) -> float:
    if value < low:
        return low
    return high if value > high else value


def _place_inside(grid: Grid, turtle: Turtle, x: float, y: float) -> None:
    turtle.place(_clamp(x, grid.min_x, grid.max_x), _clamp(y, grid.min_y, grid.max_y))


@primitive("layout-circle", "turtleset|list number", switches=True)
def layout_circle(world: World, members: Logo, radius: float) -> None:
    grid = world.grid
    count = len(members) if type(members) is list else members.count()
    centre = grid.patch_at(grid.min_x + grid.width // 2, grid.min_y + grid.height // 2)
    for index, turtle in enumerate(
        members if type(members) is list else members.shuffled(world.rng)
    ):
        if isinstance(turtle, Turtle) and turtle.id >= 0:
            heading = index * 360.0 / count
            if grid.patch_along(centre, direction(heading), radius) is NOBODY:
                raise LogoError("Cannot access patches beyond the limits of current world.")
            turtle.place(centre.x, centre.y)
            turtle.turn_to(heading)
            turtle.jump(radius)


@primitive("layout-spring", "turtleset linkset number number number", switches=True)
def layout_spring(
    world: World,
    turtles: AgentSet,
    links: AgentSet,
    stiffness: float,
    length: float,
    repulsion: float,
) -> None:
    grid = world.grid
    rng = world.rng
    movers = list(turtles.shuffled(rng))
    number = {turtle: index for index, turtle in enumerate(movers)}
    degree = Counter(
        end for link in links.living() for end in (link.end1, link.end2) if end in number
    )
    push_x = [0.0] * len(movers)
    push_y = [0.0] * len(movers)
    for link in links.living():
        first = link.end1
        second = link.end2
        east, north = second.x - first.x, second.y - first.y
        distance = sqrt(east * east + north * north)
        share = max((degree[first] + degree[second]) / 2.0, 1.0)
        force = stiffness * (distance - length) / share
        if distance:
            dx, dy = force * east / distance, force * north / distance
        else:
            dx, dy = stiffness * length / share, 0.0
        for end, sign in (first, 1.0), (second, -1.0):
            if end in number:
                push_x[number[end]] += sign * dx
                push_y[number[end]] += sign * dy
    _repel(rng, [(t.x, t.y, degree[t] / 2.0) for t in movers], repulsion, push_x, push_y)
    if len(movers) > 1:
        nudge = (grid.width + grid.height) / 1.0e10
        push_x[0] += rng.next_double() * nudge - nudge / 2.0
        push_y[0] += rng.next_double() * nudge - nudge / 2.0
    most = (grid.width + grid.height) / 50.0
    for turtle, dx, dy in zip(movers, push_x, push_y, strict=True):
        _place_inside(
            grid, turtle, turtle.x + _clamp(dx, -most, most), turtle.y + _clamp(dy, -most, most)
        )


def _repel(
    rng: MersenneTwister,
    bodies: list[tuple[float, float, float]],
    strength: float,
    push_x: list[float],
    push_y: list[float],
) -> None:
    """Each body is a position and half a degree."""
    for first, (x, y, weight) in enumerate(bodies):
        total_x = push_x[first]
        total_y = push_y[first]
        for second in range(first + 1, len(bodies)):
            other_x, other_y, other_weight = bodies[second]
            east = other_x - x
            north = other_y - y
            share = weight + other_weight
            if share < 1.0:
                share = 1.0
            if east or north:
                distance = sqrt(east * east + north * north)
                force = strength / (distance * distance) / share
                dx, dy = force * east / distance, force * north / distance
            else:
                sine, cosine = strictmath.sin_cos(radians(360 * rng.next_double()))
                dx, dy = strength / share * sine, strength / share * cosine
            total_x -= dx
            total_y -= dy
            push_x[second] += dx
            push_y[second] += dy
        push_x[first] = total_x
        push_y[first] = total_y


@primitive("layout-tutte", "turtleset linkset number", switches=True)
def layout_tutte(world: World, turtles: AgentSet, links: AgentSet, radius: float) -> None:
    """Anchors go on a circle, and the others move to the mean of their neighbours."""
    free = set(turtles.living())
    used = set(links.living())
    ends = (end for link in links.living() for end in (link.end1, link.end2))
    layout_circle(world, [end for end in dict.fromkeys(ends) if end not in free], radius)
    moves = []
    for turtle in list(turtles.shuffled(world.rng)):
        x = y = degree = 0.0
        for link in world.links.shuffled(world.rng):
            if link in used and turtle in (link.end1, link.end2):
                x = x + link.other(turtle).x
                y = y + link.other(turtle).y
                degree = degree + 1
        if not degree:
            raise Unsupported(
                "The built-in engine does not support layout-tutte of a turtle with no links."
            )
        dx, dy = _clamp(x / degree - turtle.x, -100, 100), _clamp(y / degree - turtle.y, -100, 100)
        moves.append((turtle, dx + turtle.x, dy + turtle.y))
    for move in moves:
        _place_inside(world.grid, *move)


@primitive("layout-radial", "turtleset linkset turtle", switches=True)
def layout_radial(world: World, turtles: AgentSet, links: AgentSet, root: Turtle) -> None:
    """Rings by distance from the root. Each subtree gets a wedge in proportion to its weight."""
    grid = world.grid
    allowed = set(turtles.living())
    used = set(links.living())
    depth = {root: 0}
    order = [root]
    children: dict[Turtle, list[Turtle]] = {}
    for parent in order:
        children[parent] = []
        for child in (link.other(parent) for link in parent.links if link in used):
            if child in allowed and child not in depth:
                depth[child] = depth[parent] + 1
                children[parent].append(child)
                order.append(child)
    weight: dict[Turtle, float] = {}
    for parent in reversed(order):
        weight[parent] = max(
            [len(children[parent]) + 1.0, *(weight[c] * 0.8 for c in children[parent])]
        )
    x, y = (grid.min_x + grid.max_x) / 2.0, (grid.min_y + grid.max_y) / 2.0
    gap = min(grid.max_x - x, grid.max_y - y) / max(depth[order[-1]] + 0.2, 1.0)
    wedges = {root: (0.0, 360.0)}
    for parent in order:
        start, end = wedges[parent]
        edge = start
        whole = total(weight[child] for child in children[parent])
        for child in children[parent]:
            far_edge = edge + (end - start) * weight[child] / whole
            wedges[child] = edge, far_edge
            edge = far_edge
        parent.turn_to((start + end) / 2.0)
        parent.place(x, y)
        parent.jump(depth[parent] * gap)
