"""A model's declarations: its variables, breeds, extensions, included files and procedures."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nldebug.inputs import why_missing
from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.syntax.lexer import END, WORD, CompileError, Token, tokens
from nldebug.netlogo.builtin.syntax.nodes import Local, Procedure, Variable
from nldebug.netlogo.builtin.types import ANY, LINK, NUMBER, OBSERVER, PATCH, STRING, TURTLE
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.files.includes import Includes
from nldebug.netlogo.files.model import Control, ModelFile
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.source import Source

_COLOR = NUMBER | types.LIST
_BUILT_IN = {
    "who": ("who", NUMBER),
    "color": ("color", _COLOR),
    "heading": ("heading", NUMBER),
    "xcor": ("x", NUMBER),
    "ycor": ("y", NUMBER),
    "shape": ("shape", STRING),
    "label": ("label", ANY),
    "label-color": ("label_color", _COLOR),
    "breed": ("breed", types.TURTLESET | types.LINKSET),
    "hidden?": ("hidden", types.BOOLEAN),
    "size": ("size", NUMBER),
    "pen-size": ("pen_size", NUMBER),
    "pen-mode": ("pen_mode", STRING),
    "pxcor": ("x", NUMBER),
    "pycor": ("y", NUMBER),
    "pcolor": ("color", _COLOR),
    "plabel": ("label", ANY),
    "plabel-color": ("label_color", _COLOR),
    "end1": ("end1", TURTLE),
    "end2": ("end2", TURTLE),
    "thickness": ("thickness", NUMBER),
    "tie-mode": ("tie_mode", STRING),
}
_BUILT_IN_ORDER = {
    OBSERVER: "",
    TURTLE: "who color heading xcor ycor shape label label-color breed hidden? size "
    "pen-size pen-mode",
    PATCH: "pxcor pycor pcolor plabel plabel-color",
    LINK: "end1 end2 color label label-color hidden? breed thickness shape tie-mode",
}
_OWNERS = {"globals": OBSERVER, "turtles-own": TURTLE, "patches-own": PATCH, "links-own": LINK}
_BREEDS = {"breed": None, "directed-link-breed": True, "undirected-link-breed": False}
KEYWORDS = {"to", "to-report", "end", "extensions", "__includes", *_OWNERS, *_BREEDS} - {"breed"}


class BreedDeclaration(NamedTuple):
    """A breed's names and variables, as the model declares them."""

    plural: str
    singular: str
    kind: int
    directed: bool | None
    index: int  # type: ignore[assignment]
    """Its place among the breeds; all turtles and all links come first."""
    variables: list[Variable]
    token: Token | None = None


def _control_type(control: Control) -> int:
    if control.kind == "input":
        return NUMBER if control.input_type in ("number", "color") else STRING
    return {"slider": NUMBER, "switch": types.BOOLEAN, "chooser": ANY}[control.kind]


class Structure:
    """All that a model and its included files declare. Procedures' bodies are not yet parsed."""

    def __init__(self, model: ModelFile) -> None:
        self.variables: dict[int, list[Variable]] = {kind: [] for kind in _BUILT_IN_ORDER}
        self.breeds = [
            BreedDeclaration("turtles", "turtle", TURTLE, None, 0, []),
            BreedDeclaration("links", "link", LINK, None, 1, []),
        ]
        self.procedures: list[Procedure] = []
        self.extensions: list[Token] = []
        self.sources = [model.code]
        self.included: dict[Path, str] = {}
        """The text of each included file."""
        self.declared: list[tuple[Token, Variable, str]] = []
        """The model's own variables, each with its description in messages."""
        self._folder = model.path.parent
        self._includes = Includes(model)
        self._is_lenient = not model.is_xml
        """NetLogo 6 overlooks a breed's variable that has been declared already."""
        self._slot_count = 0
        self._slots: dict[str, Variable] = {}
        self._breed_variables: list[tuple[Token, list[Token]]] = []
        self._declare_built_ins(model)
        for source in self.sources:
            self._read(source)
        for keyword, names in self._breed_variables:
            self._declare_for_breed(keyword, names)

    def _declare_built_ins(self, model: ModelFile) -> None:
        made: dict[str, Variable] = {}
        for kind, names in _BUILT_IN_ORDER.items():
            for name in names.split():
                variable = made.setdefault(
                    name, Variable(name, kind, *_BUILT_IN[name], built_in=True)
                )
                variable.owners |= kind
                self.variables[kind].append(variable)
        for control in model.controls:
            name = to_utf16(control.name)
            variable = self._declare(Token(WORD, name, folded(name), 0, None), OBSERVER)
            variable.control = control
            variable.type = variable.declared_type = _control_type(control)

    def _declare(self, name: Token, kind: int, breed: BreedDeclaration | None = None) -> Variable:
        variable = self._slots.get(name.value)
        shared = breed and variable and variable.owners == kind and variable not in breed.variables
        if variable and shared and not variable.of_breed:
            # The name comes to mean the breed's variable. The common one shows only in exports.
            if self._is_lenient:
                self.declared = [entry for entry in self.declared if entry[1] is not variable]
            shared = False
        if variable is None or not shared:
            variable = Variable(name.value, kind, f"v{self._slot_count}")
            self._slot_count += 1
            variable.of_breed = breed is not None
            self._slots[name.value] = variable
            owner = "global" if kind == OBSERVER else types.KIND_NAMES[kind]
            owner = f"{breed.plural.upper()}-OWN" if breed else owner
            self.declared.append((name, variable, f"{owner} variable"))
        (breed.variables if breed else self.variables[kind]).append(variable)
        return variable

    def _declare_for_breed(self, keyword: Token, names: list[Token]) -> None:
        plural = keyword.value.removesuffix("-own")
        breed = next((breed for breed in self.breeds if breed.plural == plural), None)
        if breed is None:
            raise CompileError(f'There is no breed "{plural.upper()}"', keyword)
        for name in {name.value: name for name in names}.values() if self._is_lenient else names:
            self._declare(name, breed.kind, breed)

    def _read(self, source: Source) -> None:
        text = to_utf16(source.text)
        if text is not source.text:
            source = Source(source.name, text, source.lines)
        stream = tokens(text, source)
        seen: set[str] = set()
        while (keyword := next(stream)).kind != END:
            word = keyword.value if keyword.kind == WORD else ""
            if word in ("to", "to-report"):
                self.procedures.append(_procedure(keyword, stream))
                seen.add("to")
            elif "to" in seen:
                raise CompileError("TO or TO-REPORT expected", keyword)
            elif word in _BREEDS:
                self._breed(keyword, _bracketed(stream, WORD))
            elif word in seen:
                raise CompileError(f"Redeclaration of {keyword.name}", keyword)
            elif (word in KEYWORDS and word != "end") or word.endswith("-own"):
                seen.add(word)
                self._section(keyword, stream, source)
            else:
                raise CompileError("keyword expected", keyword)

    def _section(self, keyword: Token, stream: Iterator[Token], source: Source) -> None:
        items = _bracketed(stream, "literal" if keyword.value == "__includes" else WORD)
        if keyword.value == "extensions":
            self.extensions += items
        elif keyword.value == "__includes":
            for item in items:
                self._include(item, Path(source.name).parent)
        elif keyword.value in _OWNERS:
            for name in items:
                self._declare(name, _OWNERS[keyword.value])
        else:
            self._breed_variables.append((keyword, items))

    def _include(self, name: Token, beside: Path) -> None:
        if not str(name.value).endswith(".nls"):
            raise CompileError("Included files must end with .nls", name)
        named = from_utf16(name.value)
        for relative in beside / named, Path(named):
            if self._includes.exists(path := self._folder / relative):
                if (real := path.resolve()) not in self.included:
                    self.sources.append(source := self._includes.read(path))
                    self.included[real] = source.text
                return
        raise CompileError(f"Could not find {named}.{why_missing(self._folder / named)}", name)

    def _breed(self, keyword: Token, names: list[Token]) -> None:
        if len(names) != 2:
            message = "Breed declarations must have plural and singular."
            only = (
                f" {keyword.name} [{names[0].name}] has only one name." if len(names) == 1 else ""
            )
            raise CompileError(message + only, keyword)
        directed = _BREEDS[keyword.value]
        kind = TURTLE if directed is None else LINK
        plural, singular = (name.value for name in names)
        self.breeds.append(
            BreedDeclaration(plural, singular, kind, directed, len(self.breeds), [], names[0])
        )


def _bracketed(stream: Iterator[Token], kind: str, opened: bool = False) -> list[Token]:
    if not opened and (token := next(stream)).kind != "[":
        raise CompileError("opening bracket expected", token)
    items = []
    while (token := next(stream)).kind != "]":
        if token.kind != kind or token.is_word(*KEYWORDS):
            raise CompileError("closing bracket expected", token)
        items.append(token)
    return items


def _procedure(keyword: Token, stream: Iterator[Token]) -> Procedure:
    name = next(stream)
    if name.kind != WORD or name.value in KEYWORDS:
        raise CompileError("identifier expected", name)
    inputs = []
    text = []
    token = next(stream)
    if token.kind == "[":
        inputs = [Local(item.value, shallow=True) for item in _bracketed(stream, WORD, opened=True)]
        token = next(stream)
    while not (token.kind == END or (token.kind == WORD and token.value in KEYWORDS)):
        text.append(token)
        token = next(stream)
    if not token.is_word("end"):
        raise CompileError("END expected", token)
    return Procedure(name, keyword.value == "to-report", inputs, [*text, token._replace(kind=END)])
