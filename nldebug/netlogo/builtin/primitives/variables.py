"""`let` and `set`, and what NetLogo demands of built-in variables and those of widgets."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.in_place_lists import emit_edit, is_edit
from nldebug.netlogo.builtin.primitives.registry import form
from nldebug.netlogo.builtin.runtime.agents import (
    BEYOND_EDGE,
    NOBODY,
    Agent,
    Link,
    Turtle,
    TurtleOrLink,
)
from nldebug.netlogo.builtin.runtime.agentsets import Breed
from nldebug.netlogo.builtin.runtime.colors import check_rgb, wrap_color
from nldebug.netlogo.builtin.runtime.signals import LogoError
from nldebug.netlogo.builtin.runtime.values import equal, text, to_utf16, type_of
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node, Variable
from nldebug.netlogo.builtin.types import (
    AGENTSET,
    ANY,
    BOOLEAN,
    KIND_NAMES,
    LINK,
    LIST,
    NUMBER,
    PATCH,
    STRING,
    TURTLE,
    Logo,
    within,
)
from nldebug.netlogo.language.numbers import double_text


def _unfit(agent: Any, variable: Variable, value: Logo) -> NoReturn:
    owner = "patch" if variable.owners == PATCH else agent.breed.singular
    wanted = {BOOLEAN: "true/false", STRING: "string"}.get(variable.type, "number")
    wanted = "agentset" if variable.name == "breed" else wanted
    raise LogoError(
        f"can't set {owner} variable {variable.name.upper()} to non-{wanted} {text(value)}"
    )


def _set_control(observer: Any, variable: Variable, value: Logo) -> None:
    control = variable.control
    assert control
    if control.kind == "chooser":
        choices = _as_logo(list(control.choices))
        if not any(equal(value, choice) for choice in choices):
            raise LogoError(f"Value must be one of: {text(choices, True)}")
    elif not type_of(value) & variable.type:
        if control.kind == "input":
            shown = double_text(value) if type(value) is float else text(value)
            raise LogoError(f"You can't set this to {shown}")
        raise LogoError(f"Value must be a {'boolean' if control.kind == 'switch' else 'number'}.")
    setattr(observer, variable.slot, value)


def _as_logo(saved: object) -> Logo:
    if isinstance(saved, list):
        return [_as_logo(item) for item in saved]
    return float(saved) if type(saved) is int else to_utf16(saved) if type(saved) is str else saved


def set_shape(agent: TurtleOrLink, shape: str) -> None:
    world = agent.world
    if shape.lower() not in (world.turtle_shapes if agent.kind == TURTLE else world.link_shapes):
        raise LogoError(f'"{shape}" is not a currently defined shape.')
    agent.shape = shape.lower()


def check_link_breed(world: World, breed: Breed) -> None:
    some = next(iter(world.links.members.values()), None)
    if some and (some.breed is world.links) != (breed is world.links):
        raise LogoError("You cannot have both breeded and unbreeded links in the same world.")


def set_breed(agent: Any, breed: Logo) -> None:
    if not isinstance(breed, Breed) or breed.kind != agent.kind:
        raise LogoError(
            f"You can't set BREED to a non-{'link-' * (agent.kind == LINK)}breed agentset."
        )
    if agent.kind == LINK:
        if agent.world.find_link(breed, agent.end1.id, agent.end2.id) is not NOBODY:
            ends = f"{agent.end1} and {agent.end2}"
            raise LogoError(f"there is already a {breed.singular.upper()} with endpoints {ends}")
        check_link_breed(agent.world, breed)
        agent.detach()
        agent.join(breed)
        agent.attach()
    elif breed is not agent.breed:
        if agent.breed.everyone:
            agent.breed.remove(agent)
        if breed.everyone:
            breed.add(agent)
        agent.join(breed)


def _set_color(slot: str, agent: Agent, color: Logo) -> None:
    setattr(agent, slot, wrap_color(color) if type(color) is float else check_rgb(color))


def set_xcor(turtle: Turtle, x: float) -> None:
    if not turtle.place(x, turtle.y):
        raise LogoError(BEYOND_EDGE)


def set_ycor(turtle: Turtle, y: float) -> None:
    if not turtle.place(turtle.x, y):
        raise LogoError(BEYOND_EDGE)


def set_tie_mode(link: Link, mode: str) -> None:
    link.tie_mode = mode
    link.world.has_ties |= mode != "none"


_SETTERS: dict[str, Callable[[Any, Logo], None]] = {
    "color": partial(_set_color, "color"),
    "label_color": partial(_set_color, "label_color"),
    "heading": Turtle.turn_to,
    "x": set_xcor,
    "y": set_ycor,
    "shape": set_shape,
    "breed": set_breed,
    "tie_mode": set_tie_mode,
}
FIXED = {
    "who": "You can't change a turtle's ID number.",
    **dict.fromkeys(("pxcor", "pycor"), "You can't change a patch's coordinates."),
    **dict.fromkeys(("end1", "end2"), "you can't change a link's endpoints"),
}


def assign(agent: Any, variable: Variable, value: Logo) -> None:
    """Set any variable that the agent has, with every check."""
    if variable.control:
        _set_control(agent, variable, value)
    elif not variable.built_in:
        setattr(agent, variable.slot, value)
    elif variable.name in FIXED:
        raise LogoError(FIXED[variable.name])
    elif not type_of(value) & (AGENTSET if variable.name == "breed" else variable.type):
        _unfit(agent, variable, value)
    elif variable.slot in _SETTERS:
        _SETTERS[variable.slot](agent, value)
    else:
        setattr(agent, variable.slot, value)


def _set_variable(e: Emitter, place: Node, value: Code) -> None:
    variable, target = place.subject, e.place(place)
    owner, fits = target.rpartition(".")[0], within(value.type, variable.type)
    if not (variable.built_in or variable.control):
        e.program.widen(variable, value.type)
        if variable.of_breed:
            # Reading it first fails unless the agent's breed has it.
            e.line(f"{(kept := e.temporary())} = {value}; {target}; {target} = {kept}")
        else:
            e.line(f"{target} = {value}")
    elif variable.slot in ("color", "label_color"):
        if value.type == NUMBER and value.is_constant:
            e.line(f"{target} = {e.constant(wrap_color(value.value))}")
            return
        value = e.settled(value)
        e.line(f"if type({value}) is float and 0.0 <= {value} < 140.0: {target} = {value}")
        e.line(f"else: {e.call(assign, owner, e.use(variable), value)}")
    elif not fits or variable.name in FIXED or (variable.control and variable.type == ANY):
        e.line(e.call(assign, owner, e.use(variable), value))
    elif variable.slot in _SETTERS:
        e.line(e.call(_SETTERS[variable.slot], owner, value))
    else:
        e.line(f"{target} = {value}")


def enough(name: str, items: list[Logo], needed: int) -> list[Logo]:
    if len(items) < needed:
        raise LogoError(
            f"The list of values for {name} must be at least as long as the list of names.  "
            f"We need {needed} value(s) but only got {len(items)} from the list {text(items)}."
        )
    return items


@form("let __let", "any any")
@form("set", "any any")
def assignment(e: Emitter, node: Node) -> None:
    *places, source = node.args
    if node.op == "set" and not node.subject and is_edit(places[0], source):
        emit_edit(e, places[0], source)
        if places[0].op != nodes.LOCAL:
            e.switch()
        return
    values = [e.value(source)]
    if node.subject:
        items = e.store(e.call(enough, e.title, e.checked(values[0], LIST), len(places)))
        values = [Code(f"{items}[{index}]", ANY) for index in range(len(places))]
    for place, value in zip(places, values, strict=True):
        if node.op == "let":
            e.bind(place.subject, value)
        elif place.op == nodes.LOCAL:
            e.program.widen(place.subject, value.type)
            e.line(f"{e.place(place)} = {value}")
        else:
            _set_variable(e, place, value)
            e.switch()


@form("__reference", "reference -> list")
def reference(e: Emitter, node: Node) -> Code:
    variable = node.args[0].subject
    kind = next(kind for kind in KIND_NAMES if kind & variable.owners)
    index = e.program.structure.variables[kind].index(variable)
    return e.constant([KIND_NAMES[kind].upper(), float(index), variable.name.upper()])
