"""Scripts as pure functions in QuickJS: from an item's state and an event to what changed.

Code is generated for each class, so that numbers go in as arguments and only changes come back.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from random import random
from typing import Any

import quickjs

from nldebug.devs.esiml.classes import Classes, ItemClass, Record
from nldebug.devs.esiml.document import Element
from nldebug.devs.esiml.source import Source, check_syntax, declarations
from nldebug.errors import Failure, Frame, ModelError

MEMORY = 256 * 2**20
ALLOWANCES = (0.25, 1, 5)
"""Seconds. Python can be halted only between attempts, and a pure call can be begun again."""

_decode = json.JSONDecoder().raw_decode
_BEGIN = "$now = $time; $seed = $chance; $generator = null; $actions = '';"


class Routine:
    """One way into the engine: a class's top-level code, a handler, or an end condition."""

    def __init__(self, engine: "Engine", number: int, name: str, line: int | None) -> None:
        self._engine, self._name, self._line = engine, name, line
        self._function = engine.routine(number)

    def __call__(self, model: Any, *arguments: Any) -> Any:
        chance = random()
        try:
            return _decode(self._function(chance, *arguments))[0]
        except quickjs.JSException as error:
            return self._persist(model, error, (chance, *arguments))

    def _persist(self, model: Any, error: Exception, arguments: tuple[Any, ...]) -> Any:
        engine = self._engine
        for seconds in ALLOWANCES[1:]:
            if str(error).startswith("InternalError: interrupted"):
                try:
                    engine.context.set_time_limit(seconds)
                    return _decode(self._function(*arguments))[0]
                except quickjs.JSException as again:
                    error = again
                finally:
                    engine.context.set_time_limit(ALLOWANCES[0])
        message, frames = engine.source.explain(error)
        if message == "InternalError: interrupted":
            message = f"The script was stopped after {ALLOWANCES[-1]} seconds. Is a loop endless?"
        stack = tuple(
            Frame(self._name if name in ("", "<anonymous>") else name, engine.file, line)
            for name, line in frames or [(self._name, self._line)]
        )
        message += f" (time {arguments[1]:.12g})"
        raise ModelError(Failure(message, engine.file, stack[0].line, model._devs.path, stack))


class Engine:
    """Holds code alone. Models reach it through their classes, so it is no part of a state."""

    def __init__(self, classes: Classes, scenario: Element, named: Iterable[str]) -> None:
        """`named` are the items that the scenario's end condition may use as variables."""
        self.file, self.source, self._events = scenario.file, Source(), classes.events
        self._entries: dict[tuple[ItemClass | None, str | None], tuple[str, int | None]] = {}
        self.source.add('(() => { "use strict"; const EVENTS = {__proto__: null}, $routines = [];')
        self.source.add(Path(__file__).with_name("runtime.js").read_text("utf-8"))
        for kind in classes.events.values():
            self.source.add(_event_class(kind))
        for each in classes.items.values():
            if each.all("Script"):
                self._add_class(each)
        if scenario["EndCondition"]:
            self._add_condition(scenario, named)
        self.source.add("return (number) => $routines[number]; })()")
        self.context = quickjs.Context()
        self.context.set_memory_limit(MEMORY)
        try:
            self.routine = self.context.eval(self.source.text)
        except quickjs.JSException as error:
            message, frames = self.source.explain(error)
            line = frames[0][1] if frames else scenario.line
            raise Element("", {}, self.file, line).fault(message) from None
        self.context.set_time_limit(ALLOWANCES[0])
        self.routines: dict[ItemClass | None, dict[str | None, Routine]] = {}
        """By class and sink. None stands for the scenario, and for top-level code."""
        for number, ((owner, sink), entry) in enumerate(self._entries.items()):
            self.routines.setdefault(owner, {})[sink] = Routine(self, number, *entry)

    def _add_class(self, kind: ItemClass) -> None:
        add, script = self.source.add, Source.of(kind.all("Script"))
        check_syntax(script, kind.lineage[-1])
        functions, variables = declarations(script)
        for function in functions.values():
            if function.rows[0].startswith("async"):
                place = Element("", {}, self.file, function.lines[0] or 0)
                raise place.fault("A script cannot be async. Use ScheduleEvent to wait.")
        kept = f"{{{', '.join(variables)}}}"
        ending = f"return {kept};" if variables else ""
        add(f"{{ const $this = $guard({json.dumps(kind.name)}), $own = {_interfaces(kind)};")

        add("$routines.push(" + _routine(kind, None, "(() => {"))
        self.source.extend(script)
        add(f"{ending} }})(); {_answer(kind, variables)} }});")
        self._entries[kind, None] = "top level", kind.all("Script")[-1].line

        for name, sink in kind.sinks.items():
            handler = next((each for each in (f"On{name}", name) if each in functions), None)
            if handler is None:
                continue
            opening = f"(() => {{ let {kept} = $read($variables);" if variables else "(() => {"
            add("$routines.push(" + _routine(kind, self._events[sink["EventClass"]], opening))
            for function in functions.values():
                self.source.extend(function)
            add(f"{handler}.call(This, $event); {ending} }})(); {_answer(kind, variables)} }});")
            self._entries[kind, name] = handler, functions[handler].lines[0]
        add("}")

    def _add_condition(self, scenario: Element, named: Iterable[str]) -> None:
        condition = Source()
        condition.add(f"({scenario['EndCondition']}\n)", scenario.line)
        check_syntax(condition, scenario)
        self.source.add(
            f"$routines.push(($chance, $time, $items) => {{ {_BEGIN} $interfaces = null;"
            "const $guarded = (name, item) => Object.setPrototypeOf(item, $guard(name));"
            "const [$own, Items] = $read($items), This = $guarded('The scenario', $own);"
            "for (const name in Items) $guarded(name, Items[name]);"
            f"const {{{', '.join(named)}}} = Items, $met ="
        )
        self.source.extend(condition)
        self.source.add(f"; return {_checked('$met', 'Boolean', 'EndCondition')}; }});")
        self._entries[None, None] = "EndCondition", scenario.line


def arguments_of(values: dict[str, Any], kind: Record) -> list[Any]:
    """What a routine takes for these properties, when some are not single values."""
    return [json.dumps(v) if kind.types[n] == "Object" else v for n, v in values.items()]


def _routine(kind: ItemClass, event: Record | None, opening: str) -> str:
    """The start of a function of the chance, the time, variables, properties and an event."""
    parameters = [f"$p{n}" for n in range(len(kind.types))]
    code = f"const This = {{__proto__: $this, {_members(kind, '$p')}}};"
    if event is not None:
        parameters += [f"$e{n}" for n in range(len(event.types))]
        name = json.dumps(event.name)
        code += f"const $event = {{__proto__: EVENTS[{name}].guard, EventClass: {name}, "
        code += f"{_members(event, '$e')}}};"
    return (
        f"($chance, $time, $variables, {', '.join(parameters)}) => {{ {_BEGIN} "
        f"$interfaces = $own; {code} const $kept = {opening}"
    )


def _members(kind: Record, prefix: str) -> str:
    return ", ".join(
        f"{name}: $read({prefix}{n})" if datatype == "Object" else f"{name}: {prefix}{n}"
        for n, (name, datatype) in enumerate(kind.types.items())
    )


def _answer(kind: ItemClass, variables: list[str]) -> str:
    """Code that gives `[changed properties, variables, action...]`."""
    code = "let $changes = '';"
    for n, (name, datatype) in enumerate(kind.types.items()):
        differs = "true" if datatype == "Object" else f"This.{name} !== $p{n}"
        code += f"""if ({differs}) $changes += ',"{name}":' + """
        code += f"{_checked(f'This.{name}', datatype, name)};"
    kept = "".join(
        f"""($kept.{name} === undefined ? '' : ',"{name}":' + $written($kept.{name}, "{name}")) + """
        for name in variables
    )
    kept = f"'{{' + ({kept} '').slice(1) + '}}'" if variables else "'0'"
    return f"{code} return '[{{' + $changes.slice(1) + '}},' + {kept} + $actions + ']';"


def _checked(value: str, datatype: str, name: str) -> str:
    """Code for a value as JSON. Python must read a Double as a float, even if it is whole."""
    if datatype == "Object":
        return f'$written({value}, "{name}")'
    test, text = f"$fits.{datatype}({value})", f"JSON.stringify({value})"
    if datatype == "Double":
        test = f"typeof {value} === 'number'"
        text = f"({value} % 1 === 0 ? {value}.toFixed(1) : {value})"
    return f'({test} ? {text} : $mistyped({value}, "{datatype}", "{name}"))'


def _event_class(kind: Record) -> str:
    name = json.dumps(kind.name)
    defaults = "".join(f", {n}: {json.dumps(v)}" for n, v in kind.defaults.items() if n != "Time")
    fields = "".join(
        f""" + ',"{field}":' + {_checked(f"event.{field}", datatype, field)}"""
        for field, datatype in kind.types.items()
    )
    start = json.dumps('{"EventClass":' + name)
    return (
        f"{{ const guard = $guard('Event class ' + {name}); EVENTS[{name}] = {{guard, "
        f"create: () => ({{__proto__: guard, EventClass: {name}, Time: $now{defaults}}}), "
        f"write: (event) => {start}{fields} + '}}'}}; }}"
    )


def _interfaces(kind: ItemClass) -> str:
    def table(values: dict[str, str]) -> str:
        return f"{{__proto__: null, ...{json.dumps(values)}}}"

    sinks, dispatchers = (
        table({name: each["EventClass"] for name, each in interfaces.items()})
        for interfaces in (kind.sinks, kind.dispatchers)
    )
    quoted = table({name: json.dumps(name) for name in (*kind.sinks, *kind.dispatchers)})
    return f"{{EventSink: {sinks}, EventDispatcher: {dispatchers}, quoted: {quoted}}}"
