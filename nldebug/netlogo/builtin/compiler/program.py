"""A compiled model, shared by all its runs, and the further code that is compiled against it.

Types are inferred by compiling: every assignment widens the type of its variable, and procedures
that relied on the narrower type are compiled again. Later code, such as a god event, can do so too.
"""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from weakref import WeakValueDictionary

from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.compiler.listing import Unit
from nldebug.netlogo.builtin.runtime.agent_classes import AgentClasses
from nldebug.netlogo.builtin.syntax.contexts import check_procedures
from nldebug.netlogo.builtin.syntax.lexer import WORD, MissingFeature, Token, tokens
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure, Slot
from nldebug.netlogo.builtin.syntax.parser import Parser
from nldebug.netlogo.builtin.syntax.structure import Structure
from nldebug.netlogo.builtin.syntax.vocabulary import Vocabulary
from nldebug.netlogo.builtin.types import ANY, OBSERVER
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language.lexer import folded

SNIPPET = "snippet"
"""The name of the function that a piece of further code defines."""
FURTHER_CODE = sentinel("FURTHER_CODE")
"""Stands for all snippets among the readers of a type."""
SHARED = "@"
"""Leads the name of a parameter that is given in a list of one item, where it can be set."""

type VocabularyMaker = Callable[[Structure, int], Vocabulary]
"""Gives the words of a model in a version of NetLogo. The compiler itself knows no primitives."""


class Program:
    """A model's procedures as Python code, with the types inferred for its variables."""

    def __init__(self, model: ModelFile, vocabulary_of: VocabularyMaker) -> None:
        self.structure = structure = Structure(model)
        self.version = 7 if model.is_xml else 6
        self.vocabulary = vocabulary_of(structure, self.version)
        self.agent_classes = AgentClasses(structure)
        self.numbers = {procedure: n for n, procedure in enumerate(structure.procedures)}
        self.names: dict[str, object] = {}
        """The functions and constants that generated code refers to."""
        self.revisions: list[Unit] = []
        """Every version of every procedure. A later one replaces the functions of an earlier."""
        self.units: WeakValueDictionary[str, Unit] = WeakValueDictionary()
        """By the file name that Python's frames show."""
        self.lock = threading.RLock()
        self.epoch = 0
        """Rises whenever a type widens that some snippet relied on."""
        self._snippets = lru_cache(maxsize=2000)(self._compile_snippet)
        self._named: dict[int, str] = {}
        self._serials = count()
        self._concurrent: set[Procedure] = set()
        self._stale = dict.fromkeys(reversed(structure.procedures))
        self._uses_inferred_types = True
        self.uses_every = False
        self._parse_procedures()
        self._settle()

    def snippet(self, text: str, reporter: bool, kind: int, parameters: tuple[str, ...]) -> Unit:
        """Further code, to be run by one kind of agent."""
        while True:
            epoch = self.epoch
            unit = self._snippets(text, reporter, kind, parameters, epoch)
            if epoch == self.epoch:
                return unit

    def check_syntax(self, reporter: str) -> None:
        """Unlike compiling, this widens no type."""
        with self.lock:
            self._parsed(reporter, True, OBSERVER, ())

    def name_of(self, thing: object) -> str:
        if id(thing) not in self._named:
            name = f"{getattr(thing, '__name__', 'K').strip('<>')}_{len(self.names)}"
            self._named[id(thing)] = name
            self.names[name] = thing
        return self._named[id(thing)]

    def fresh_name(self) -> str:
        return f"f{next(self._serials)}"

    def relies_on(self, slot: Slot, procedure: Procedure) -> None:
        slot.readers.add(procedure if procedure.name or isinstance(slot, Local) else FURTHER_CODE)

    def widen(self, slot: Slot, mask: int) -> None:
        if mask & ANY & ~slot.type:
            slot.type |= mask & ANY
            if FURTHER_CODE in slot.readers:
                slot.readers.remove(FURTHER_CODE)
                self.epoch += 1
            self._stale |= dict.fromkeys(slot.readers)
            slot.readers.clear()

    def revisit(self, procedure: Procedure) -> None:
        self._stale[procedure] = None

    def drop_inferred_types(self) -> None:
        """Code that is not known yet will run amid the model's own: assume nothing of it."""
        if self._uses_inferred_types:
            self._uses_inferred_types = False
            for _, variable, _ in self.structure.declared:
                self.widen(variable, variable.declared_type)
            for procedure in self.structure.procedures:
                for slot in (*procedure.inputs, procedure.result):
                    self.widen(slot, ANY)

    def note_every(self) -> None:
        """From now on, each turn of an agent must start with no memory of `every`."""
        if not self.uses_every:
            self.uses_every = True
            self.epoch += 1
            self._stale |= dict.fromkeys(self.structure.procedures)

    def needs_concurrent(self, procedure: Procedure) -> None:
        if procedure not in self._concurrent:
            self._concurrent.add(procedure)
            self.revisit(procedure)

    def _parse_procedures(self) -> None:
        for procedure in self.structure.procedures:
            procedure.body = Parser(self.vocabulary, procedure.text, procedure.inputs).commands()
        check_procedures(self.structure.procedures)

    def _emit(self, procedure: Procedure) -> Unit:
        unit = Unit()
        number = self.numbers.get(procedure)
        Emitter(self, procedure, unit).define(SNIPPET if number is None else f"p{number}")
        if procedure in self._concurrent:
            Emitter(self, procedure, unit).define(f"c{number}", concurrent=True)
        return unit

    def _complete(self, procedure: Procedure, unit: Unit) -> None:
        """Add to a unit what need not be written again and again while types settle."""

    def _settle(self) -> dict[Procedure, Unit]:
        """Compile what is stale until no type widens any more."""
        made: dict[Procedure, Unit] = {}
        incomplete: dict[Procedure, Unit] = {}
        try:
            while self._stale:
                procedure = next(iter(self._stale))
                del self._stale[procedure]
                made[procedure] = incomplete[procedure] = self._emit(procedure)
                while incomplete and not self._stale:
                    self._complete(*incomplete.popitem())
        except BaseException:
            self._stale = {p: None for p in (*made, *self._stale) if p.name}
            raise
        for procedure, unit in made.items():
            try:
                self.units[unit.code.co_filename] = unit
            except SyntaxError, MemoryError:
                raise MissingFeature("blocks nested as deeply as these", procedure.token) from None
            if procedure.name:
                self.revisions.append(unit)
        return made

    def _compile_snippet(
        self, text: str, reporter: bool, kind: int, parameters: Sequence[str], epoch: int
    ) -> Unit:
        """`epoch` only keeps the cache from giving code that relies on outdated types."""
        procedure = self._parsed(text, reporter, kind, parameters)
        self.revisit(procedure)
        return self._settle()[procedure]

    def _parsed(self, text: str, reporter: bool, kind: int, parameters: Sequence[str]) -> Procedure:
        inputs = [Local(folded(name).removeprefix(SHARED), shallow=True) for name in parameters]
        for local, name in zip(inputs, parameters, strict=True):
            local.type = ANY
            local.boxed = local.arrives_boxed = name.startswith(SHARED)
        words = list(tokens(text))
        procedure = Procedure(Token(WORD, "", "", 0, None), reporter, inputs, words)
        parser = Parser(self.vocabulary, words, inputs)
        if reporter:
            report = Node("report", procedure.token, [parser.reporter()], 0)
            report.word = self.vocabulary.words["report"]
            report.scope = {}
            procedure.body = [report]
        else:
            procedure.body = parser.commands()
        check_procedures([procedure], kind)
        return procedure
