"""Setting variables, with the checks that NetLogo makes of built-in ones and those of widgets."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.agents import BEYOND_EDGE, Agent, Link, Turtle, TurtleOrLink
from nldebug.netlogo.builtin.runtime.agentsets import Breed
from nldebug.netlogo.builtin.runtime.colors import check_rgb, wrap_color
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.values import equal, text, type_of
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Variable
from nldebug.netlogo.builtin.types import (
    AGENTSET,
    BOOLEAN,
    LINK,
    PATCH,
    STRING,
    TURTLE,
    Logo,
)
from nldebug.netlogo.builtin.utf16 import to_utf16
from nldebug.netlogo.language.numbers import double_text


def _wrong_variable_type(agent: Any, variable: Variable, value: Logo) -> NoReturn:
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
    if type(saved) is int:
        return float(saved)
    return to_utf16(saved) if type(saved) is str else saved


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
        if agent.breed.superset:
            agent.breed.remove(agent)
        if breed.superset:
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


SETTERS: dict[str, Callable[[Any, Logo], None]] = {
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
        _wrong_variable_type(agent, variable, value)
    elif variable.slot in SETTERS:
        SETTERS[variable.slot](agent, value)
    else:
        setattr(agent, variable.slot, value)
