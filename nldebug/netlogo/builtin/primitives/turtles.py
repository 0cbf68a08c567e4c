"""Turtles: birth, movement and death."""

from collections.abc import Iterable

from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.primitives.space import located, patch_variable
from nldebug.netlogo.builtin.runtime.agents import INFINITESIMAL, Patch, Turtle, snap_to_zero
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.colors import wrap_color
from nldebug.netlogo.builtin.runtime.errors import LogoError, halted
from nldebug.netlogo.builtin.runtime.grid import wrap
from nldebug.netlogo.builtin.runtime.values import exact_whole, number_in_message
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import KIND_NAMES, LINK, NUMBER, TURTLE, Logo
from nldebug.netlogo.language.numbers import double_text


def create(world: World, breed: Breed, patch: Patch, count: float) -> list[Turtle]:
    next_int = world.rng.next_int
    new = world.new_turtle
    return [
        new(breed, patch, 5.0 + 10 * next_int(14), float(next_int(360)))
        for _ in _births(world, count)
    ]


def _births(world: World, count: float) -> Iterable[int]:
    if count < 1000:
        return range(int(count))
    return (halted() if world.model_io.halting else n for n in range(int(count)))


def create_ordered(world: World, breed: Breed, patch: Patch, count: float) -> list[Turtle]:
    return [
        world.new_turtle(breed, patch, wrap_color(10.0 * n + 5), 360.0 * n / int(count))
        for n in _births(world, count)
    ]


def hatch(world: World, breed: Breed, parent: Turtle, count: float) -> list[Turtle]:
    children = []
    for _ in _births(world, count):
        child = parent.clone()
        if breed.superset and breed is not parent.breed:
            child.join(breed)
        children.append(world.admit(child))
    return children


_BIRTH = "number commands?"


@form("create-turtles crt create-<turtles>", _BIRTH, agents="O", block="T", switches=True)
@form(
    "create-ordered-turtles cro create-ordered-<turtles>",
    _BIRTH,
    agents="O",
    block="T",
    switches=True,
)
@form("sprout sprout-<turtles>", _BIRTH, agents="P", block="T", switches=True)
@form("hatch hatch-<turtles>", _BIRTH, agents="T", block="T", switches=True)
def birth(e: Emitter, node: Node) -> None:
    """With an empty block NetLogo does not shuffle the newborn, and so draws less."""
    make = {"hatch": hatch, "create-ordered-turtles": create_ordered}.get(node.op, create)
    origin = "w.grid.columns[0][0]" if node.op.startswith("create") else e.me.name
    born = e.call(make, "w", e.breed(node), origin, e.operand(node.args[0], NUMBER))  # type: ignore[arg-type]
    if node.args[1].args:
        e.ask(f"w.rng.shuffled({born})", TURTLE, node.args[1])
    else:
        e.line(born)


@form("die", agents="TL")
def die(e: Emitter, node: Node) -> None:
    e.line(f"{e.me.name}.die()")
    e.switch()
    e.end_turn()


@primitive("turtle <turtle>", "number -> turtle|nobody")
def turtle(world: World, breed: Breed, who: float) -> Logo:
    found = world.turtles.members.get(who)
    if found is None:
        if exact_whole(who) != who:
            raise LogoError(f"{double_text(who)} is not an integer")
        return NOBODY
    if breed.superset and found.breed is not breed:
        raise LogoError(f"{found} is not a {breed.singular.upper()}")
    return found


@form("forward fd", "number", agents="T")
@form("back bk", "number", agents="T")
def walk(e: Emitter, node: Node) -> None:
    """A turtle goes one unit at a time, as far as walls allow."""
    (distance,) = e.inputs(node)
    signed = f"-{distance}" if node.op == "back" else distance
    if distance.is_constant and INFINITESIMAL < distance.bound <= 1:
        e.line(f"{e.me.name}.jump({signed})")
    else:
        left = e.store(signed)
        with e.loop(f"while not -1.0 <= {left} <= 1.0:"):
            step = e.store(f"1.0 if {left} > 0.0 else -1.0")
            e.line(f"if not {e.me.name}.jump({step}): break")
            e.line(f"{left} -= {step}")
            e.switch()
        with e.block("else:"):
            e.line(f"if abs({left}) > {INFINITESIMAL}: {e.me.name}.jump({left})")
    e.switch()


@form("right rt", "number", agents="T", switches=True)
@form("left lt", "number", agents="T", switches=True)
def turn(e: Emitter, node: Node) -> None:
    me = e.me.name
    heading = e.store(f"{'-' * (node.op == 'left')}{e.inputs(node)[0]} + {me}.heading")
    e.line(f"if 0.0 <= {heading} < 360.0 and not w.has_ties: {me}.heading = {heading}")
    e.line(f"else: {me}.turn_to({heading})")


def _action(names: str, signature: str, python: str) -> None:
    template(names, signature, python, agents="T", switches=True)


_action("jump", "number", "{me}.jump({0})")
_action("home", "", "{me}.place(0.0, 0.0)")
_action("hide-turtle ht", "", "{me}.hidden = True")
_action("show-turtle st", "", "{me}.hidden = False")
_action("pen-down pd pendown", "", "{me}.pen_mode = 'down'")
_action("pen-up pu penup", "", "{me}.pen_mode = 'up'")
_action("pen-erase pe", "", "{me}.pen_mode = 'erase'")
template("dx", "-> number", "{snap_to_zero}({me}.ahead()[0])", snap_to_zero, agents="T", bound=1.0)
template("dy", "-> number", "{snap_to_zero}({me}.ahead()[1])", snap_to_zero, agents="T", bound=1.0)


def _nearest_image(start: float, end: float, low: float, size: float) -> float:
    end = wrap(end, low, low + size)
    image = end - size if end > start else end + size
    return image if abs(end - start) > abs(image - start) else end


@primitive("setxy", "number number", agents="T", switches=True)
def set_xy(me: Turtle, x: float, y: float) -> None:
    if me.pen_mode == "down":
        # A line takes the short way round, and the detour can change the last bit.
        grid = me.world.grid
        x = _nearest_image(me.x, x, grid.left, grid.width) if grid.wraps_x else x
        y = _nearest_image(me.y, y, grid.bottom, grid.height) if grid.wraps_y else y
    if not me.place(x, y):
        raise LogoError(
            f"The point [ {number_in_message(x)} , {number_in_message(y)} ] "
            "is outside of the boundaries "
            "of the world and wrapping is not permitted in one or both directions."
        )


@primitive("move-to", "agent", agents="OT", switches=True)
def move_to(me: Logo, target: Logo) -> None:
    if target.kind == LINK:
        raise LogoError("you can't move-to a link")
    if me.kind == TURTLE:
        set_xy(me, target.x, target.y)


@primitive("facexy", "number number", agents="OT", switches=True)
def face_xy(me: Logo, x: float, y: float, wrapping: bool = True) -> None:
    if me.kind == TURTLE and (me.x != x or me.y != y):
        me.turn_to(me.world.grid.towards(me.x, me.y, x, y, wrapping))


@primitive("face", "turtle|patch|link", agents="OT", switches=True)
def face(me: Logo, target: Logo, wrapping: bool = True) -> None:
    face_xy(me, located(target).x, target.y, wrapping)


template(
    "facexy-nowrap",
    "number number",
    "{face_xy}({me}, {inputs}, False)",
    face_xy,
    agents="T",
    switches=True,
)
template("face-nowrap", "agent", "{face}({me}, {0}, False)", face, agents="OT", switches=True)


def climb(me: Turtle, around: list[Patch], slot: str, sign: float) -> None:
    here = me.patch
    me.place(here.x, here.y)
    heights = [(sign * h, patch) for patch in around if type(h := getattr(patch, slot)) is float]
    if heights:
        top = max(height for height, _ in heights)
        own = getattr(here, slot)
        if type(own) is not float or top > sign * own:
            peaks = [patch for height, patch in heights if height == top]
            peak = peaks[me.world.rng.next_int(len(peaks))]
            face(me, peak)
            move_to(me, peak)


@form("uphill", "reference", agents="T", switches=True)
@form("uphill4", "reference", agents="T", switches=True)
@form("downhill", "reference", agents="T", switches=True)
@form("downhill4", "reference", agents="T", switches=True)
def hill(e: Emitter, node: Node) -> None:
    around = f"w.grid.neighbors{'4' * node.op.endswith('4')}({e.me.patch})"
    sign = 1.0 if node.op.startswith("up") else -1.0
    e.line(e.call(climb, e.me.name, around, repr(patch_variable(node).slot), sign))


@primitive("set-default-shape", "turtleset|linkset string", agents="O")
def set_default_shape(world: World, agents: AgentSet, shape: str) -> None:
    if not isinstance(agents, Breed):
        raise LogoError(
            "Can only set the default shape of all turtles , all links, or an entire breed."
        )
    if shape.lower() not in (world.turtle_shapes if agents.kind == TURTLE else world.link_shapes):
        raise LogoError(f'"{shape}" is not a currently defined {KIND_NAMES[agents.kind]} shape.')
    agents.shape = shape.lower()
