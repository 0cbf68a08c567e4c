"""The rnd extension: weighted choices by the alias method."""

from collections.abc import Callable, Iterable, Sequence

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.arithmetic import total
from nldebug.netlogo.builtin.primitives.queries import AgentLoop
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.errors import ExtensionError
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.values import Anonymous, text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import AGENTSET, LIST, NUMBER, Logo, members_of
from nldebug.netlogo.language.numbers import double_text

_MOST_REPEATS = 64


def _equal_bins(probabilities: list[float]) -> list[tuple[float, int]]:
    """Spread probabilities over as many bins of one size, with at most two outcomes in each.

    Bin n is given as the part of it that outcome n fills, and the outcome that fills the rest.
    NetLogo's draws depend on the last outcomes being dealt with first.
    """
    size = len(probabilities)
    capacity = 1.0 / size
    bins = [(1.0, outcome) for outcome in range(size)]
    unfilled = [(n, mass) for n, mass in enumerate(probabilities) if mass < capacity]
    donors = [(n, mass) for n, mass in enumerate(probabilities) if mass >= capacity]
    for donor, mass in reversed(donors):
        while unfilled and mass >= capacity:
            outcome, held = unfilled.pop()
            bins[outcome] = held * size, donor
            mass = mass + held - capacity
        if mass < capacity:
            unfilled.append((donor, mass))
    return bins


def _picker(
    rng: MersenneTwister, weights: list[float], indices: Sequence[int]
) -> Callable[[], int]:
    """A function that draws one of the indices, in proportion to its weight."""
    all_weight = total(weights[index] for index in indices)
    if all_weight == 0:
        return lambda: indices[rng.next_int(len(indices))]
    bins = _equal_bins([weights[index] / all_weight for index in indices])

    def pick() -> int:
        outcome = rng.next_int(len(bins))
        own_part, donor = bins[outcome]
        if rng.next_double() >= own_part:
            outcome = donor
        return indices[outcome]

    return pick


def _scrambled(index: int) -> int:
    code = (index + ~(index << 9)) & 0xFFFFFFFF
    code ^= code >> 14
    code = (code + (code << 4)) & 0xFFFFFFFF
    return code ^ code >> 10


def _in_hash_order(indices: Iterable[int], version: int, shift: int = 0) -> list[int]:
    """The order of a Scala set: a trie on five bits of a hash at a time. In NetLogo 7's, a
    node's own members come before those of its branches."""
    branches: dict[int, list[int]] = {}
    for index in indices:
        branches.setdefault(_scrambled(index) >> shift & 31, []).append(index)
    groups = [branches[bits] for bits in sorted(branches)]
    if version >= 7:
        groups.sort(key=lambda group: len(group) > 1)
    order = []
    for group in groups:
        order += group if len(group) == 1 else _in_hash_order(group, version, shift + 5)
    return order


def _distinct(world: World, weights: list[float], count: int) -> list[int]:
    chosen: set[int] = set()
    while len(chosen) < count:
        left = [index for index in range(len(weights)) if index not in chosen]
        pick = _picker(
            world.rng, weights, _in_hash_order(left, world.version) if len(weights) > 4 else left
        )
        repeats = 0
        while len(chosen) < count and repeats <= _MOST_REPEATS:
            index = pick()
            repeats = repeats + 1 if index in chosen else 0
            chosen.add(index)
    return sorted(chosen)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _repeats(name: str) -> bool:
    return "REPEATS" in name or "ONE-OF" in name


def checked_count(name: str, wanted: float) -> int:
    if wanted <= -1:
        raise ExtensionError(f"First input to {name.removeprefix('RND:')} can't be negative.")
    return int(wanted)


def check_enough(name: str, count: int, candidates: list[Logo]) -> None:
    needed = min(count, 1) if _repeats(name) else count
    if len(candidates) < needed:
        raise ExtensionError(
            f"Requested {_counted(needed, 'random item')} "
            f"from {_counted(len(candidates), 'candidate')}."
        )


def choose(
    world: World, name: str, count: int, candidates: list[Logo], weigh: Callable[[Logo], Logo]
) -> list[Logo]:
    weights = []
    for weight in map(weigh, candidates):
        if type(weight) is not float:
            raise ExtensionError(f"Got {text(weight)} as a weight but all weights must be numbers.")
        if weight < 0:
            raise ExtensionError(
                f"Got {double_text(weight)} as a weight but all weights must be >= 0.0."
            )
        weights.append(weight)
    if not _repeats(name):
        return [candidates[index] for index in _distinct(world, weights, count)]
    pick = _picker(world.rng, weights, range(len(weights)))
    return [candidates[index] for index in sorted(pick() for _ in range(count))]


@primitive(
    "rnd:weighted-n-of-list rnd:weighted-n-of-list-with-repeats", "number list reporter -> list"
)
def n_of_list(
    world: World,
    me: Logo,
    myself: Logo,
    name: str,
    wanted: float,
    items: list[Logo],
    weight: Anonymous,
) -> list[Logo]:
    if weight.signature.inputs > 1:
        raise ExtensionError(f"Task expected only 1 input but got {weight.signature.inputs}.")
    count = checked_count(name, wanted)
    check_enough(name, count, items)
    return choose(world, name, count, items, weight.bound(me, myself, 1))


template(
    "rnd:weighted-one-of-list",
    "list reporter -> any",
    "{n_of_list}(w, {me}, {myself}, {name}, 1, {inputs})[0]",
    n_of_list,
)


@form("rnd:weighted-one-of", "agentset number_block -> agent|nobody", block="TPL")
@form("rnd:weighted-n-of", "number agentset number_block -> agentset", block="TPL")
@form("rnd:weighted-n-of-with-repeats", "number agentset number_block -> list", block="TPL")
def of_agents(e: Emitter, node: Node) -> Code:
    *wanted, source, block = node.args
    count = e.store(e.call(checked_count, e.title, e.operand(wanted[0], NUMBER))) if wanted else "1"
    agents = e.settled(e.checked(e.expression(source), AGENTSET))
    kind = e.members(agents).kind
    candidates = e.store(f"list({e.shuffled(agents)})")
    if wanted:
        e.line(e.call(check_enough, e.title, count, candidates))
    pairs = AgentLoop(e, Code(candidates, agents.type, kind=kind), block).pairs()
    weigh = f"dict(map(reversed, {pairs})).get"
    chosen = e.call(choose, "w", e.title, count, candidates, weigh)
    if not wanted:
        return Code(
            f"({chosen}[0] if {candidates} else {e.use(NOBODY)})",
            members_of(agents.type) | types.NOBODY,
        )
    return Code(chosen, LIST) if node.type == LIST else Code(chosen, agents.type, kind=kind)
