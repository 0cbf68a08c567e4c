"""Scripts as pure functions in QuickJS: from an item's state and an event to what changed.

Code is generated for each class, so that numbers go in as arguments and only changes come back.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import random
from typing import Any

import quickjs

from nldebug.devs.esiml.classes import Classes, ItemClass, Record
from nldebug.devs.esiml.document import Element
from nldebug.devs.esiml.source import Source, check_syntax, declarations
from nldebug.errors import BadInput, Failure, Frame, ModelError, number_text

MEMORY = 256 * 2**20
TIME_LIMITS = (0.25, 1, 5)
"""Seconds. Python can be halted only between attempts, and a pure call can be begun again."""

_decode = json.JSONDecoder().scan_once  # type: ignore[attr-defined]
_RUNTIME = Path(__file__).with_name("runtime.js").read_text("utf-8")
# The engine's binding would cut an int down to 32 bits.
_CASTS: dict[str, Callable[[Any], Any]] = {"Integer": float, "Object": json.dumps}
_BEGIN = "$now = $time; $seed = $chance; $generator = null; $actions = '';"


class Routine:
    """A compiled JavaScript function: a class's top-level code, a handler, or an end condition."""

    def __init__(
        self, engine: Engine, number: int, name: str, line: int | None, types: list[str]
    ) -> None:
        self._engine = engine
        self._name = name
        self._line = line
        self._function = engine.routine(number)
        self._casts = [(n, _CASTS[each]) for n, each in enumerate(types, start=2) if each in _CASTS]

    def run(self, model: Any, arguments: list[Any]) -> Any:
        """The arguments are the time, the variables as JSON, the properties, and the event."""
        for index, cast in self._casts:
            arguments[index] = cast(arguments[index])
        arguments.append(random())
        try:
            return _decode(self._function(*arguments), 0)[0]
        except quickjs.JSException as error:
            return self._retry_or_fail(model, error, arguments)

    def _retry_or_fail(self, model: Any, error: Exception, arguments: list[Any]) -> Any:
        engine = self._engine
        for seconds in TIME_LIMITS[1:]:
            if str(error).startswith("InternalError: interrupted"):
                try:
                    engine.context.set_time_limit(seconds)
                    return _decode(self._function(*arguments), 0)[0]
                except quickjs.JSException as again:
                    error = again
                finally:
                    engine.context.set_time_limit(TIME_LIMITS[0])
        message, frames = engine.source.explain(error)
        if message == "InternalError: interrupted":
            message = f"The script was stopped after {TIME_LIMITS[-1]} seconds. Is a loop endless?"
        places: Sequence[tuple[str, int | None]] = frames or [(self._name, self._line)]
        stack = tuple(
            Frame(self._name if name in ("", "<anonymous>") else name, engine.file, line)
            for name, line in places
        )
        message += f" (time {number_text(arguments[0])})"
        raise ModelError(Failure(message, engine.file, stack[0].line, model._devs.path, stack))


class Engine:
    """The compiled scripts. Models reach it through their classes, so it is no part of a state."""

    def __init__(self, classes: Classes, scenario: Element, named: Iterable[str]) -> None:
        """`named` are the items that the scenario's end condition may use as variables."""
        self.file = scenario.file
        self.source = Source()
        self._events = classes.events
        self._entries: dict[tuple[ItemClass | None, str | None], tuple[Any, ...]] = {}
        self.source.add('(() => { "use strict"; const $events = {__proto__: null}, $routines = [];')
        self.source.add(_RUNTIME)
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
            raise BadInput(f"{self.file}:{line}: {message}") from None
        self.context.set_time_limit(TIME_LIMITS[0])
        self.routines: dict[ItemClass | None, dict[str | None, Routine]] = {}
        """By class and sink. None stands for the scenario, and for top-level code."""
        for number, ((owner, sink), entry) in enumerate(self._entries.items()):
            self.routines.setdefault(owner, {})[sink] = Routine(self, number, *entry)

    def _add_class(self, kind: ItemClass) -> None:
        add = self.source.add
        script = Source.of(kind.all("Script"))
        check_syntax(script, kind.lineage[-1])
        functions, variables = declarations(script)
        for function in functions.values():
            if function.rows[0].startswith("async"):
                place = f"{self.file}:{function.lines[0]}"
                raise BadInput(f"{place}: A script cannot be async. Use ScheduleEvent to wait.")
        kept = f"{{{', '.join(variables)}}}"
        types = list(kind.types.values())
        answer = _return_code(kind, "$variablesIn($kept)" if variables else "0")
        add(f"{{ const This = $record({json.dumps(kind.name)}, {json.dumps([*kind.types])});")
        add(f"const $own = {_interfaces(kind)};")

        add(f"$routines.push({_function_start(kind, None)} const $kept = (() => {{")
        self.source.extend(script)
        add(f"return {kept}; }})(); {answer} }});")
        self._entries[kind, None] = "top level", kind.all("Script")[-1].line, types

        # The handlers get the functions alone, around variables that each call fills in afresh.
        add(f"(() => {{ let {kept} = {{}};")
        for name, function in functions.items():
            add(f"const {name} =")
            self.source.extend(function)
            add(";")
        add(f"[{', '.join(functions)}].forEach($freeze);")
        for name, sink in kind.sinks.items():
            if handler := next((each for each in (f"On{name}", name) if each in functions), None):
                event = self._events[sink["EventClass"]]
                call = f"{handler}.call(This, $event);"
                if variables:
                    call = f"({kept} = $read($variables)); {call} const $kept = {kept};"
                add(f"$routines.push({_function_start(kind, event)} {call} {answer} }});")
                taken = [*types, "String", *event.types.values()]
                self._entries[kind, name] = handler, functions[handler].lines[0], taken
        add("})(); }")

    def _add_condition(self, scenario: Element, named: Iterable[str]) -> None:
        condition = Source()
        condition.add(f"({scenario['EndCondition']}\n)", scenario.line)
        check_syntax(condition, scenario)
        self.source.add(
            f"$routines.push(($time, $items, $chance) => {{ {_BEGIN} $interfaces = null;"
            "const $guarded = (name, item) => Object.setPrototypeOf(item, $guard(name));"
            "const [$own, Items] = $read($items), This = $guarded('The scenario', $own);"
            "for (const name in Items) $guarded(name, Items[name]);"
            f"const {{{', '.join(named)}}} = Items, $met ="
        )
        self.source.extend(condition)
        self.source.add(f"; return '' + {_checked('$met', 'Boolean', 'EndCondition')}; }});")
        self._entries[None, None] = "EndCondition", scenario.line, []


def _function_start(kind: ItemClass, event: Record | None) -> str:
    """The start of a function of the time, variables, properties, an event and a random number."""
    parameters = [f"$p{n}" for n in range(len(kind.types))]
    code = _assignments("This", kind, "$p")
    if event is not None:
        parameters += ["$class", *(f"$e{n}" for n in range(len(event.types)))]
        code += f"const $event = new $events[{json.dumps(event.name)}].Type();"
        code += _assignments("$event", event, "$e")
    return (
        f"($time, $variables, {', '.join([*parameters, '$chance'])}) => {{ {_BEGIN} "
        f"$interfaces = $own; {code}"
    )


def _assignments(owner: str, kind: Record, prefix: str) -> str:
    return "".join(
        f"{owner}.{name} = {'$read' if datatype == 'Object' else ''}({prefix}{n});"
        for n, (name, datatype) in enumerate(kind.types.items())
    )


def _return_code(kind: ItemClass, kept: str) -> str:
    """Code that gives `[changed properties, variables, actions]`."""
    code = "let $changes = '';"
    for n, (name, datatype) in enumerate(kind.types.items()):
        differs = "true" if datatype == "Object" else f"This.{name} !== $p{n}"
        code += f"""if ({differs}) $changes += ',"{name}":' + """
        code += f"{_checked(f'This.{name}', datatype, name)};"
    return f"{code} return `[{{${{$changes.slice(1)}}}},${{{kept}}},[${{$actions.slice(1)}}]]`;"


def _checked(value: str, datatype: str, name: str) -> str:
    """Code for a value as JSON."""
    if datatype == "Object":
        return f'$written({value}, "{name}")'
    if datatype == "Double":
        return f'($doubles.get({value}) ?? $double({value}, "{name}"))'
    test = f"$fits.{datatype}({value})"
    text = f"JSON.stringify({value})"
    if datatype in ("Integer", "Boolean"):
        text = value
    return f'({test} ? {text} : $mistyped({value}, "{datatype}", "{name}"))'


def _event_class(kind: Record) -> str:
    name = json.dumps(kind.name)
    defaults = "".join(f"'{n}' = {json.dumps(v)};" for n, v in kind.defaults.items() if n != "Time")
    fields = "".join(
        f""" + ',"{field}":' + {_checked(f"event.{field}", datatype, field)}"""
        for field, datatype in kind.types.items()
    )
    start = json.dumps('{"EventClass":' + name)
    return (
        f"$declare({name}, class {{ EventClass = {name}; Time = $now; {defaults} }}, "
        f"(event) => {start}{fields} + '}}');"
    )


def _interfaces(kind: ItemClass) -> str:
    def table(values: dict[str, str]) -> str:
        return f"{{__proto__: null, ...{json.dumps(values)}}}"

    sinks, dispatchers = (
        table({name: each["EventClass"] for name, each in interfaces.items()})
        for interfaces in (kind.sinks, kind.dispatchers)
    )
    quoted = table(
        {name: json.dumps(name) for name in (*kind.sinks, *kind.dispatchers, "up", "down")}
    )
    return f"{{EventSink: {sinks}, EventDispatcher: {dispatchers}, quoted: {quoted}}}"
