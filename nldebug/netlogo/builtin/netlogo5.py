"""NetLogo 5's tasks, written out as anonymous procedures.

`?1` to `?9` are the inputs of the innermost task around them, and `?` is `?1`. Only the parser can
tell which blocks are tasks. Every edit stays within its line.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from nldebug.netlogo.builtin.catalog import primitive_words
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import WORD, CompileError, MissingFeature, Token, tokens
from nldebug.netlogo.builtin.syntax.nodes import Node, Syntax, Word
from nldebug.netlogo.builtin.syntax.parser import Parser
from nldebug.netlogo.builtin.syntax.structure import Structure
from nldebug.netlogo.builtin.syntax.vocabulary import Vocabulary
from nldebug.netlogo.builtin.types import ANY
from nldebug.netlogo.builtin.unsupported import missing_feature
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.files.model import ModelFile, Pen, Plot
from nldebug.netlogo.language.lexer import words
from nldebug.netlogo.language.source import Source

Edit = tuple[int, int, str]
"""An offset, how many characters go, and what comes in their place."""

_INPUT = "<task input>"
_INPUTS = {"?": 1} | {f"?{n}": n for n in range(1, 10)}
_NO_INPUTS = " [] ->"
_RENAMED = {
    "is-command-task?": "is-anonymous-command?",
    "is-reporter-task?": "is-anonymous-reporter?",
    "range": "_range",  # It was free for a model's own use.
}


def modernised(model: ModelFile) -> ModelFile:
    """Like NetLogo's converter, this leaves included files as they are."""
    if model.version >= (6,):
        return model
    model = _with_code(model, _edited(model.code.text, _renamings(model.code.text)))
    model = _with_plot_code(model, lambda code: _edited(code, _renamings(code)))
    if not any(map(_has_tasks, [model.code.text, *_plot_code(model)])):
        return model
    vocabulary = _vocabulary(Structure(model))
    model = _with_code(model, _bracketed(model.code.text, vocabulary, model.code))
    structure = Structure(model)
    own = [each for each in structure.procedures if _is_in(each.token, model.code)]
    body = [node for each in own for node in Parser(vocabulary, each.text, each.inputs).commands()]
    model = _with_code(model, _with_named_inputs(model.code.text, body))
    return _with_plot_code(model, lambda code: _commands(code, vocabulary))


def _is_in(token: Token, source: Source) -> bool:
    return token.source is not None and token.source.name == source.name


def _has_tasks(code: str) -> bool:
    return any(word.text == "task" or word.text in _INPUTS for word in words(code))


def _vocabulary(structure: Structure) -> Vocabulary:
    inputs = {
        name: Word(_INPUT, Syntax(result=ANY), "task input", n) for name, n in _INPUTS.items()
    }
    known = primitive_words(structure.extensions, 6) | inputs
    return Vocabulary(structure, known, missing_feature)


def _commands(code: str, vocabulary: Vocabulary) -> str:
    """Code that does not compile is left for the compiler, which says whose it is."""
    try:
        text = _bracketed(code, vocabulary)
        body = Parser(vocabulary, list(tokens(to_utf16(text))), []).commands()
    except CompileError:
        return code
    return _with_named_inputs(text, body)


def _renamings(code: str) -> Iterator[Edit]:
    return ((at, len(word), _RENAMED[word]) for word, at in words(code) if word in _RENAMED)


def _bracketed(code: str, vocabulary: Vocabulary, source: Source | None = None) -> str:
    """`task [ fd ? ]` and `task fd` both become `[ [] -> fd ? ]`."""
    text = to_utf16(code)
    edits = list[Edit]()
    for task, following in pairwise(tokens(text, source and replace(source, text=text))):
        if task.is_word("task"):
            edits.append((task.offset, len(task.text), ""))
            if following.kind == "[":
                edits.append((following.offset, 1, f"[{_NO_INPUTS} "))
            elif following.kind != WORD:
                raise MissingFeature("`task` before anything but a block or a name", task)
            else:
                word = vocabulary.words.get(following.value)
                syntax = word.syntax if word else Syntax()
                call = [f"?{n + 1}" for n in range(bool(syntax.left) + syntax.default)]
                call.insert(bool(syntax.left), following.text)
                block = f"[{_NO_INPUTS} {' '.join(call)} ]"
                edits.append((following.offset, len(following.text), block))
    return from_utf16(_edited(text, edits))


def _with_named_inputs(code: str, body: Iterable[Node]) -> str:
    text = to_utf16(code)
    edits = list[Edit]()

    def last_input(node: Node, depth: int) -> int:
        """The highest that the innermost task around this node uses here."""
        if node.op == _INPUT:
            if not depth:
                raise CompileError(f"{node.token.text} can only be used in a task.", node.token)
            edits.append((node.token.offset, len(node.token.text), f"{'?' * depth}{node.subject}"))
            return int(node.subject)
        is_task = node.op == nodes.LAMBDA and node.token.kind == "[" and not node.subject.inputs
        last = max((last_input(arg, depth + is_task) for arg in node.args), default=0)
        if is_task and last:
            names = " ".join(f"{'?' * (depth + 1)}{n + 1}" for n in range(last))
            start = node.token.offset + 1
            old = len(_NO_INPUTS) * text.startswith(_NO_INPUTS, start)
            edits.append((start, old, f" {f'[{names}]' if last > 1 else names} -> "))
        return 0 if is_task else last

    for statement in body:
        last_input(statement, 0)
    return from_utf16(_edited(text, edits))


def _edited(text: str, edits: Iterable[Edit]) -> str:
    pieces = list[str]()
    done = 0
    for start, length, new in sorted(edits):
        pieces += text[done:start], new
        done = start + length
    return "".join([*pieces, text[done:]])


def _with_code(model: ModelFile, text: str) -> ModelFile:
    return replace(model, code=replace(model.code, text=text))


def _plot_code(model: ModelFile) -> Sequence[str]:
    parts: list[Plot | Pen] = [*model.plots, *(pen for plot in model.plots for pen in plot.pens)]
    return [code for part in parts for code in (part.setup, part.update)]


def _with_plot_code(model: ModelFile, change: Callable[[str], str]) -> ModelFile:
    def changed(plot: Plot) -> Plot:
        pens = [replace(p, setup=change(p.setup), update=change(p.update)) for p in plot.pens]
        return replace(plot, setup=change(plot.setup), update=change(plot.update), pens=pens)

    widgets = [changed(each) if isinstance(each, Plot) else each for each in model.widgets]
    return replace(model, widgets=widgets)
