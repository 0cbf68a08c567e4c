"""NetLogo's Java objects to Python values, and back."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import jpype
import numpy as np

from nldebug.errors import BadInput
from nldebug.netlogo.jvm.machine import java, member, scala_object
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.numbers import LARGEST_WHOLE
from nldebug.netlogo.language.values import (
    PLURALS,
    Agent,
    AgentSet,
    Opaque,
    Value,
    ValueHandle,
    number,
)

_WORTH_BULK = 16
_NAMED = re.compile(r"\(([^\s()]+)((?: -?\d+)+)\)|(true|false|nobody)")
_CONSTANTS = {"true": True, "false": False, "nobody": None}


def to_python(native: Any) -> Value:
    try:
        return _Converter().value(native)
    except RecursionError:
        return Opaque("(a value that contains itself, or is nested too deeply to show)")


def to_java(value: Value | ValueHandle, world: Any) -> Any:
    match value:
        case ValueHandle():
            return value.native
        case None:
            return scala_object("org.nlogo.core.Nobody")
        case bool():
            return java("java.lang.Boolean").valueOf(value)
        case int() | float():
            return java("java.lang.Double").valueOf(float(value))
        case str():
            return jpype.JString(value)
        case list():
            items = java("java.util.ArrayList")([to_java(item, world) for item in value])
            return scala_object("org.nlogo.core.LogoList").fromJava(items)
        case Agent():
            return _java_agent(value, world) or to_java(None, world)
        case AgentSet():
            return _java_agentset(value, world)
    raise BadInput(f"{value} cannot be given back to NetLogo.")


class _Converter:
    """One conversion. An agentset that many agents hold is read once."""

    def __init__(self) -> None:
        self._agentsets: dict[Any, AgentSet] = {}
        self._breeds: dict[Any, str] = {}

    def value(self, native: Any) -> Value:
        kind: Any = type(native)
        return _reader(kind)(self, native)

    def list(self, native: Any) -> Value:
        if native.size() >= _WORTH_BULK and (found := _by_name(native)) is not None:
            return found
        return self._items(java("java.util.ArrayList")(native.toJava()))

    def agent(self, native: Any) -> Agent | None:
        if native.id() == -1:
            return None
        if isinstance(native, java("org.nlogo.agent.Patch")):
            depth = (int(member(native, "pzcor")),) if hasattr(native, "pzcor") else ()
            return Agent("patch", "patch", (*_plane(native), *depth))
        if isinstance(native, java("org.nlogo.agent.Turtle")):
            return Agent("turtle", self._breed(native), (int(native.id()),))
        return Agent(
            "link", self._breed(native), (int(native.end1().id()), int(native.end2().id()))
        )

    def agentset(self, native: Any) -> Value:
        if native not in self._agentsets:
            listed: Any = self.list(native.toLogoList())
            kind: Any = str(native.kind().toString()).lower()
            name = folded(str(native.printName())) if native.printName() else None
            self._agentsets[native] = AgentSet(kind, tuple(filter(None, listed)), name)
        return self._agentsets[native]

    def table(self, native: Any) -> Value:
        pairs = ((entry.getKey(), entry.getValue()) for entry in native.entrySet())
        return {_hashable(self.value(key)): self.value(item) for key, item in pairs}

    def array(self, native: Any) -> Value:
        return self._items(java("java.util.ArrayList")(native))

    def matrix(self, native: Any) -> Value:
        field = native.getClass().getDeclaredField("matrix")
        field.setAccessible(True)
        return [[number(float(cell)) for cell in row] for row in field.get(native).getArray()]

    def opaque(self, native: Any) -> Value:
        return Opaque(str(scala_object("org.nlogo.api.Dump").logoObject(native)))

    def _items(self, items: Any) -> Value:
        """Each call into Java costs microseconds, so uniform lists cross in one piece."""
        if items.size() >= _WORTH_BULK:
            try:
                if isinstance(items.get(0), java("java.lang.Double")):
                    doubles = items.stream().mapToDouble(_unboxing()).toArray()
                    return _numbers(np.asarray(memoryview(doubles)))
                if isinstance(items.get(0), jpype.JString):
                    texts = str(java("java.lang.String").join("\0", items)).split("\0")
                    if len(texts) == items.size():
                        return texts
            except java("java.lang.ClassCastException"):
                pass
        return [self.value(item) for item in items.toArray()]

    def _breed(self, agent: Any) -> str:
        breed = agent.getBreed()
        if breed not in self._breeds:
            self._breeds[breed] = folded(str(agent.classDisplayName()))
        return self._breeds[breed]


@cache
def _reader(kind: Any) -> Callable[[_Converter, Any], Value]:
    readers: dict[str, Callable[[_Converter, Any], Value]] = {
        "java.lang.Number": lambda _, native: number(float(native)),
        "java.lang.Boolean": lambda _, native: bool(native.booleanValue()),
        "java.lang.String": lambda _, native: str(native),
        "org.nlogo.core.Nobody$": lambda _, native: None,
        "org.nlogo.core.LogoList": _Converter.list,
        "org.nlogo.agent.Observer": _Converter.opaque,
        "org.nlogo.agent.Agent": _Converter.agent,
        "org.nlogo.agent.AgentSet": _Converter.agentset,
        "java.util.Map": _Converter.table,
        "java.util.ArrayList": _Converter.array,
    }
    if str(kind.class_.getSimpleName()) == "LogoMatrix":
        return _Converter.matrix
    fitting = (reader for name, reader in readers.items() if issubclass(kind, java(name)))
    return next(fitting, _Converter.opaque)


def _numbers(doubles: Any) -> Value:
    """As `number` gives each."""
    is_whole = (doubles == np.floor(doubles)) & (abs(doubles) <= LARGEST_WHOLE)
    values = doubles.astype(object)
    values[is_whole] = doubles[is_whole].astype(np.int64)
    return list(values)


def _by_name(items: Any) -> list[Value] | None:
    """A list of agents and booleans, read from the one text that NetLogo writes for it."""
    named = ("org.nlogo.agent.Agent", "java.lang.Boolean", "org.nlogo.core.Nobody$")
    if not isinstance(items.get(0), tuple(map(java, named))):
        return None
    text = str(scala_object("org.nlogo.api.Dump").logoObject(items, True, False))
    found = _NAMED.findall(text)
    if (
        len(found) != items.size()
        or _NAMED.sub("", text).strip() != "[" + " " * (len(found) - 1) + "]"
    ):
        return None
    return [_agent_named(breed, key) if breed else _CONSTANTS[word] for breed, key, word in found]


def _agent_named(breed: str, key: str) -> Agent:
    numbers = tuple(map(int, key.split()))
    if breed == "patch":
        return Agent("patch", breed, numbers)
    return Agent("turtle" if len(numbers) == 1 else "link", breed, numbers)


@cache
def _unboxing() -> Any:
    """`Double::doubleValue`, made without compiling any Java."""
    lookup = java("java.lang.invoke.MethodHandles").publicLookup()
    handle = lookup.unreflect(java("java.lang.Double").class_.getMethod("doubleValue"))
    interface = java("java.util.function.ToDoubleFunction").class_
    return java("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(interface, handle)


def _plane(patch: Any) -> tuple[int, int]:
    return int(member(patch, "pxcor")), int(member(patch, "pycor"))


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _java_agent(agent: Agent, world: Any) -> Any:
    if agent.kind == "turtle":
        return world.getTurtle(agent.key[0])
    if agent.kind == "patch":
        return world.getPatchAt(*map(float, agent.key))
    first = world.getTurtle(agent.key[0])
    links = first.links() if first else []
    return next((link for link in links if _Converter().agent(link) == agent), None)


def _java_agentset(agents: AgentSet, world: Any) -> Any:
    if agents.name == PLURALS[agents.kind]:
        return getattr(world, agents.name)()
    if agents.name:
        find = world.getBreed if agents.kind == "turtle" else world.getLinkBreed
        return find(agents.name.upper())
    members = [found for agent in agents if (found := _java_agent(agent, world))]
    kind = scala_object(f"org.nlogo.core.AgentKind${agents.kind.title()}")
    array = jpype.JArray(java("org.nlogo.agent.Agent"))(members)
    return java("org.nlogo.agent.AgentSet").fromArray(kind, array)
