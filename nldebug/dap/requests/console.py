"""Requests that bring text: hovers, watches, and the console with the prompt's commands."""

import re

from nldebug.dap.adapter import Adapter
from nldebug.dap.editor import Source, error_text
from nldebug.dap.messages import Body, Json, Request
from nldebug.dap.requests.stack import FrameArguments
from nldebug.dap.requests.variables import time_limit_for
from nldebug.dap.table import Group, supports
from nldebug.dap.variable_tree import VariableTree
from nldebug.debugger.value_parts import Variable
from nldebug.errors import BadInput, HasEffects
from nldebug.prompt.dispatch import commands, find_command

GROUP = Group(supports("EvaluateForHovers", "ClipboardContext", "CompletionsRequest"))
RESPONDS_LATER: Json = {}
"""In place of a body: the handler will respond by itself."""
_NAME = re.compile(r'[^\s\[\](){}",;]+')


class EvaluateArguments(FrameArguments):
    """The arguments of `evaluate`."""

    expression: str
    context: str = "repl"
    source: Source | None = None
    line: int | None = None
    column: int | None = None


class CompletionsArguments(FrameArguments):
    """The arguments of `completions`."""

    text: str
    column: int
    line: int | None = None


def take_as_answer(adapter: Adapter, request: Request) -> bool:
    """Out of turn, since the requests before it may be waiting for the model that has asked."""
    match request.command, request.arguments:
        case "evaluate", {"expression": str(line), **rest} if rest.get("context", "repl") == "repl":
            if (driver := adapter.launched) and driver.questions.answer(line):
                adapter.editor.respond(request, _text(""))
                return True
    return False


@GROUP.request("evaluate")
def evaluate(adapter: Adapter, given: EvaluateArguments) -> Body:
    tree = adapter.tree
    text = given.expression.strip()
    frame = given.frame(tree)
    if given.context == "repl" and not text:
        return _text("")
    if given.context == "repl" and _is_command(tree, text, frame):
        _run_command(adapter, text, frame)
        return RESPONDS_LATER
    if given.context == "hover":
        text = _whole_name(adapter, given) or text
    try:
        with time_limit_for(tree):
            value = tree.session.evaluate(text, frame=frame)
    except BadInput as error:
        if given.context != "repl" or isinstance(error, HasEffects):
            raise
        hint = "To run the model's own commands, put `do` first. `help` lists the debugger's."
        raise BadInput(f"{error}\n{hint}") from None
    if given.context in ("clipboard", "variables"):
        return _text(tree.session.format(value))
    body = tree.described(Variable(text, value, f"({text})", frame=frame))
    brief = body.pop("value")
    is_plain = given.context == "repl" and not body["variablesReference"]
    return body | {"result": tree.session.format(value) if is_plain else brief}


@GROUP.request("completions")
def completions(adapter: Adapter, given: CompletionsArguments) -> Body:
    editor = adapter.editor
    tree = adapter.tree
    row = 0 if given.line is None else editor.line_from_editor(given.line) - 1
    line = "".join(given.text.splitlines()[row : row + 1])
    typed = _first_units(line, given.column - editor.first_column)
    start = next((word[0] for word in _NAME.finditer(typed) if word.end() == len(typed)), "")
    choices = dict.fromkeys(_names(tree, given.frame(tree)), "variable")
    if typed.removesuffix(start).split() in ([], ["help"]):
        choices = {command.name: "keyword" for command in commands()} | choices
    # No `start`: editors disagree on where it counts from, and find the word without it.
    return {
        "targets": [
            {"label": name, "type": kind, "length": _units(start)}
            for name, kind in choices.items()
            if name.lower().startswith(start.lower())
        ]
    }


def _text(result: str) -> Json:
    return {"result": result, "variablesReference": 0}


def _names(tree: VariableTree, frame: int | None) -> list[str]:
    return [*(() if frame is None else tree.frames[frame].locals), *tree.session.names()]


def _is_command(tree: VariableTree, text: str, frame: int | None) -> bool:
    """The model's own names come first: `n` may well be a variable."""
    word = text.split()[0].lower()
    is_known = any(word in (command.name, *command.aliases) for command in commands())
    return is_known and word not in _names(tree, frame)


def _run_command(adapter: Adapter, text: str, frame: int | None) -> None:
    driver = adapter.driver
    editor = adapter.editor
    request = adapter.request
    name, *arguments = text.split(maxsplit=1)
    command = find_command(name)
    shell = driver.shell
    said = list[str]()
    shell.say = said.append
    if frame is not None and frame != adapter.tree.chosen_frame:  # Else `up` has the last word.
        shell.frame = adapter.tree.chosen_frame = frame

    def done(error: Exception | None) -> None:
        if error is None:
            editor.respond(request, _text("\n".join(said)))
        else:
            editor.refuse(request, BadInput("\n".join([*said, error_text(error)])))

    driver.command(lambda: command.run(shell, "".join(arguments)), done)


def _whole_name(adapter: Adapter, given: EvaluateArguments) -> str | None:
    """An editor may cut `max-energy` at its hyphen. The place that it names tells the rest."""
    editor = adapter.editor
    if given.source is None or given.line is None or given.column is None:
        return None
    listing = adapter.breakpoints.listing(editor.path_from_editor(given.source))
    line = listing.lines.get(editor.line_from_editor(given.line), "") if listing else ""
    at = len(_first_units(line, given.column - editor.first_column))
    names = (name[0] for name in _NAME.finditer(line) if name.start() <= at <= name.end())
    return next((name for name in names if given.expression in name), None)


def _units(text: str) -> int:
    """The protocol counts columns in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _first_units(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * max(units, 0)].decode("utf-16-le", "ignore")
