"""Which statements could change one variable, and when: what makes a watchpoint on it cheap."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nldebug.netlogo.language.declarations import Declarations
from nldebug.netlogo.language.lexer import Word, folded, is_number, terms
from nldebug.netlogo.language.outline import assigned_at

BUILT_IN_VARIABLES = frozenset(
    """who color heading xcor ycor shape label label-color breed hidden? size pen-size pen-mode
    pxcor pycor pcolor plabel plabel-color end1 end2 thickness tie-mode""".split()
)
_BUILT_IN_FOR_3D = frozenset(["zcor", "pitch", "roll"])
_MAKING_OR_EDITING = ("crt", "cro", "create-", "hatch", "sprout", "array:", "matrix:", "table:")
_WHOLESALE = re.compile(r"ca|cp|ct|run|diffuse4?|clear-.*|import-.*|resize-world|__.*|.*:.*")
ALWAYS = "true"


@dataclass(frozen=True)
class Variable:
    """A global, or one of the model's own variables of one fixed agent."""

    name: str
    kind: str = "observer"
    key: str = ""
    """The numbers that name the agent."""

    def condition_for(self, statement: Sequence[Word], procedures: Collection[str]) -> str | None:
        """What holds for the running agent if this statement may change the value; None if never.

        A condition that fails, as when the agent does not exist, counts as true.
        """
        command = statement[0].text
        if command == "set":
            assigned = assigned_at(statement, 0)
            if "breed" in assigned:
                return self._is_concerned_or_holds_agents
            if self.name not in assigned:
                return None
            may_move = self.kind == "patch" and any(word.text in procedures for word in statement)
            return ALWAYS if may_move else self._is_the_owner
        if command == "die":
            return ALWAYS if self.kind == "link" else self._is_concerned_or_holds_agents
        if command.startswith(_MAKING_OR_EDITING):
            return self._holds_more_than_a_constant
        return ALWAYS if _WHOLESALE.fullmatch(command) else None

    @property
    def _is_the_owner(self) -> str:
        if self.kind == "patch":  # A turtle can set it too.
            return f"(list pxcor pycor) = [list pxcor pycor] of patch {self.key}"
        return f"self = turtle {self.key}" if self.kind == "turtle" else ALWAYS

    @property
    def _holds_more_than_a_constant(self) -> str:
        if self.kind == "link":
            return ALWAYS
        tests = " or ".join(f"is-{each}? {self.name}" for each in ("number", "boolean", "string"))
        return f"not ({tests})" if not self.key else f"[not ({tests})] of {self.kind} {self.key}"

    @property
    def _is_concerned_or_holds_agents(self) -> str:
        concerned = f"{self._is_the_owner} or " if self.kind == "turtle" else ""
        return concerned + self._holds_more_than_a_constant


def variable_in(expression: str, declared: Declarations) -> Variable | None:
    """The variable that an expression is, if it is no more than that."""
    match terms(folded(expression)):
        case [name] if name in declared.globals:
            return Variable(name)
        case [block, "of", agent, *key] if key and all(map(is_number, key)):
            name = block.strip("[] ")
            kind, owned = _kind_and_variables(agent, declared)
            if name in owned and name not in BUILT_IN_VARIABLES | _BUILT_IN_FOR_3D:
                return Variable(name, kind, " ".join(key))
    return None


def _kind_and_variables(agent: str, declared: Declarations) -> tuple[str, list[str]]:
    if agent == "patch":
        return agent, list(declared.patch_variables)
    for kind, shared in (("turtle", declared.turtle_variables), ("link", declared.link_variables)):
        breeds = [breed for breed in declared.breeds if breed.is_link == (kind == "link")]
        if agent == kind or any(breed.singular == agent for breed in breeds):
            return kind, [*shared, *(name for breed in breeds for name in breed.variables)]
    return agent, []
