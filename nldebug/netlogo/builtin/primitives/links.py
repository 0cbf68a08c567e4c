"""Links."""

from collections.abc import Iterable

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agents import Link, Turtle
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.setters import check_link_breed, set_tie_mode
from nldebug.netlogo.builtin.runtime.values import wrong_type
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import LINK, TURTLE, Logo, members_of


def connect(
    world: World, breed: Breed, me: Turtle, way: str, others: Iterable[Turtle]
) -> list[Link]:
    directed = way != "with"
    if breed.directed is not None and breed.directed != directed:
        raise LogoError(
            f"{breed.name.upper()} is {'an undirected' if directed else 'a directed'} breed."
        )
    check_link_breed(world, breed)
    breed.directed = directed
    made = []
    for other in others:
        if other is me:
            raise LogoError("A turtle cannot link to itself.")
        backwards = way == "from" or (way == "with" and me.id > other.id)
        first, second = (other, me) if backwards else (me, other)
        if other.id >= 0 and world.find_link(breed, first.id, second.id) is NOBODY:
            made.append(world.new_link(breed, first, second))
    return made


def dead_or_alive(value: Logo, name: str, expected: int) -> Turtle:
    return value if isinstance(value, Turtle) else wrong_type(value, name, expected)


def _partner(e: Emitter, node: Node, expected: int = TURTLE) -> str:
    """The turtle at a link's other end. It may be dead. `expected` is for NetLogo's complaint."""
    code = e.value(node.args[0])
    return code.text if code.type == TURTLE else e.call(dead_or_alive, code, e.title, expected)


def create_links(e: Emitter, node: Node) -> None:
    if node.op.startswith("create-links"):
        others = e.shuffled(e.checked(e.expression(node.args[0]), types.TURTLESET))
    else:
        others = f"[{_partner(e, node)}]"
    made = e.call(
        connect, "w", e.breed(node, LINK), e.me.name, repr(node.op.split("-")[-1]), others
    )
    if node.args[1].args:
        e.ask(f"w.rng.shuffled({made})", LINK, node.args[1])
    else:
        e.line(made)


for _way, _breed in ("with", "undirected-link"), ("to", "directed-link"), ("from", "directed-link"):
    for _s, _input in ("", "turtle"), ("s", "turtleset"):
        _names = f"create-link{_s}-{_way} create-<{_breed}{_s}>-{_way}"
        form(_names, f"{_input} commands?", agents="T", block="L", switches=True)(create_links)


def attached(me: Turtle, breed: Breed, way: str) -> list[Link]:
    """A turtle's links of a breed. An undirected one leads both in and out."""
    links = [link for link in me.links if link.breed is breed] if breed.superset else [*me.links]
    if way == "in":
        return [link for link in links if link.end2 is me or not link.breed.directed]
    if way == "out":
        return [link for link in links if link.end1 is me or not link.breed.directed]
    return links


def far_ends(me: Turtle, breed: Breed, way: str) -> list[Turtle]:
    """With one link breed or none, NetLogo lists a turtle twice if links lead both ways."""
    ends = [link.end2 if link.end1 is me else link.end1 for link in attached(me, breed, way)]
    if not breed.superset and me.world.link_breed_count > 1:
        return list(dict.fromkeys(ends))
    return ends


def between(me: Turtle, breed: Breed, way: str, other: Turtle) -> list[Link]:
    if len(other.links) < len(me.links):  # Both have the links between them in the same order.
        me, other = other, me
        way = {"in": "out", "out": "in"}.get(way, way)
    return [link for link in attached(me, breed, way) if link.other(me) is other]


def link_between(me: Turtle, breed: Breed, way: str, other: Turtle) -> Logo:
    links = between(me, breed, way, other)
    if len(links) > 1:
        return links[me.world.rng.next_int(len(links))]
    return links[0] if links else NOBODY


def _declare_lookups(way: str, preposition: str) -> None:
    prefix = f"{way}-" if way else ""

    def names(spelling: str) -> str:
        return f"{spelling.replace('<', '').replace('>', '')} {spelling}"

    @form(names(f"my-{prefix}<links>"), "-> linkset", agents="T")
    @form(names(f"{prefix}<link>-neighbors"), "-> turtleset", agents="T")
    def members(e: Emitter, node: Node) -> Code:
        kind = members_of(node.type)
        found = e.call(
            attached if kind == LINK else far_ends, e.me.name, e.breed(node, LINK), repr(way)
        )
        return Code(found, node.type, kind=str(kind))

    @form(names(f"{prefix}<link>-neighbor?"), "agent -> boolean", agents="T")
    def is_neighbor(e: Emitter, node: Node) -> Code:
        inputs = e.me.name, e.breed(node, LINK), repr(way), _partner(e, node, types.AGENT)
        return Code(f"bool({e.call(between, *inputs)})", node.type)

    @form(names(f"{prefix}<link>-{preposition}"), "agent -> link|nobody", agents="T")
    def link(e: Emitter, node: Node) -> Code:
        inputs = e.me.name, e.breed(node, LINK), repr(way), _partner(e, node)
        return Code(e.call(link_between, *inputs), node.type)


_declare_lookups("", "with")
_declare_lookups("in", "from")
_declare_lookups("out", "to")
template("link <link>", "number number -> link|nobody", "w.find_link({link_breed}, {0}, {1})")
template(
    "both-ends",
    "-> turtleset",
    f"{{AgentSet}}({TURTLE}, [{{me}}.end1, {{me}}.end2])",
    AgentSet,
    agents="L",
)
template("hide-link", "", "{me}.hidden = True", agents="L", switches=True)
template("show-link", "", "{me}.hidden = False", agents="L", switches=True)
template("tie", "", "{set_tie_mode}({me}, 'fixed')", set_tie_mode, agents="L", switches=True)
template("untie", "", "{me}.tie_mode = 'none'", agents="L", switches=True)


@primitive("link-length", "-> number", agents="L", bound=1e10)
def link_length(world: World, me: Link) -> float:
    return world.grid.distance(me.end1.x, me.end1.y, me.end2.x, me.end2.y)


@primitive("link-heading", "-> number", agents="L", bound=360.0)
def link_heading(world: World, me: Link) -> float:
    if (me.end1.x, me.end1.y) == (me.end2.x, me.end2.y):
        raise LogoError("there is no heading of a link whose endpoints are in the same position")
    return world.grid.towards(me.end1.x, me.end1.y, me.end2.x, me.end2.y)


@primitive("other-end", "-> turtle", agents="TL")
def other_end(me: Logo, myself: Logo) -> Turtle:
    if me.kind == LINK and myself.kind != TURTLE:
        raise LogoError("Only a turtle can get the OTHER-END of a link.")
    if me.kind == TURTLE and myself.kind != LINK:
        raise LogoError("Only a link can get the OTHER-END from a turtle.")
    link, turtle = (me, myself) if me.kind == LINK else (myself, me)
    if turtle is not link.end1 and turtle is not link.end2:
        raise LogoError(f"{turtle} is not linked by {link}.")
    return Link.other(link, turtle)


@primitive("is-directed-link?", "any -> boolean")
def is_directed_link(value: Logo) -> bool:
    return isinstance(value, Link) and value.breed.directed is True


@primitive("is-undirected-link?", "any -> boolean")
def is_undirected_link(value: Logo) -> bool:
    return isinstance(value, Link) and value.breed.directed is False
