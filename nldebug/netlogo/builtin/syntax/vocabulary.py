"""What each name means in one model: primitives, their breed forms, variables and procedures."""

from collections.abc import Callable, Mapping

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.syntax.lexer import CompileError, MissingFeature, Token
from nldebug.netlogo.builtin.syntax.nodes import CALL, VARIABLE, Syntax, Variable, Word
from nldebug.netlogo.builtin.syntax.structure import BreedDeclaration, Structure
from nldebug.netlogo.builtin.types import ANY, ANYONE, OBSERVER, PATCH, TURTLE

NEGATION = "(-)"


def _placeholders(breed: BreedDeclaration) -> dict[str, str]:
    kinds = [types.KIND_NAMES[breed.kind]]
    if breed.directed is not None:
        kinds.append("directed-link" if breed.directed else "undirected-link")
    singular = {f"<{kind}>": breed.singular for kind in kinds}
    return singular | {f"<{kind}s>": breed.plural for kind in kinds}


def _variable_word(variable: Variable, description: str) -> Word:
    agents = {OBSERVER: ANYONE, PATCH: TURTLE | PATCH}.get(variable.owners, variable.owners)
    result = variable.declared_type if variable.built_in else ANY
    return Word(
        VARIABLE, Syntax(result=result | types.REFERENCE, agents=agents), description, variable
    )


class Vocabulary:
    """The meaning of every name in one model, but for local variables."""

    def __init__(
        self,
        structure: Structure,
        primitives: Mapping[str, Word],
        missing_feature: Callable[[str], str | None],
    ) -> None:
        """`missing_feature` names what the engine lacks, if anything, for a word of NetLogo."""
        self.words = dict(primitives)
        self.negation = primitives[NEGATION]
        self._missing_feature = missing_feature
        for kind, variables in structure.variables.items():
            for variable in variables:
                if variable.built_in and variable.name not in self.words:
                    description = f"{types.KIND_NAMES[kind]} variable"
                    self.words[variable.name] = _variable_word(variable, description)
        patterns = {name: word for name, word in primitives.items() if "<" in name and ">" in name}
        for breed in structure.breeds[2:]:
            self._add_breed(breed, patterns)
        for token, variable, description in structure.declared:
            self._add(token, _variable_word(variable, description))
        for procedure in structure.procedures:
            count = len(procedure.inputs)
            result = ANY if procedure.is_reporter else 0
            syntax = Syntax((ANY,) * count, result, default=count, minimum=count)
            self._add(procedure.token, Word(CALL, syntax, "procedure", procedure))

    def undefined(self, token: Token) -> CompileError:
        if feature := self._missing_feature(token.value):
            return MissingFeature(f"{feature} ({token.value})", token)
        return CompileError(f"Nothing named {token.name} has been defined.", token)

    def require_unused(self, token: Token, *, local: bool = False) -> None:
        """A local variable may take the name of a breed's primitive, which keeps its meaning."""
        if token.value == "->":
            raise CompileError("-> can only be used to create anonymous procedures", token)
        word = self.words.get(token.value)
        if word and not (local and word.description in ("breed command", "breed reporter")):
            raise CompileError(f"There is already a {word.description} called {token.name}", token)

    def _add(self, token: Token, word: Word) -> None:
        self.require_unused(token)
        self.words[token.value] = word

    def _add_breed(self, breed: BreedDeclaration, patterns: Mapping[str, Word]) -> None:
        assert breed.token
        link = "link " * (breed.kind != TURTLE)
        for name in breed.plural, breed.singular:
            self.require_unused(breed.token._replace(text=name, value=name))
        for placeholder, name in _placeholders(breed).items():
            for pattern, word in patterns.items():
                if placeholder not in pattern:
                    continue
                spelling = pattern.replace(placeholder, name)
                description = word.description.replace("primitive", "breed")
                if pattern == placeholder:
                    plural = name == breed.plural
                    description = f"{link}breed" if plural else f"singular {link}breed name"
                token = breed.token._replace(text=spelling, value=spelling)
                if (taken := self.words.get(spelling)) and "primitive" in taken.description:
                    raise CompileError(
                        f"Defining a breed [{breed.plural.upper()} {breed.singular.upper()}] "
                        f"redefines {token.name}, a {taken.description}",
                        token,
                    )
                self._add(token, word._replace(description=description, subject=breed))
