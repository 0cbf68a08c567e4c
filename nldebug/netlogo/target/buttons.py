"""Which code is a model's setup, and which its go."""

import re
from collections.abc import Callable, Sequence
lazy import shlex

from nldebug.errors import Undecided
from nldebug.netlogo.files.model import Button
from nldebug.netlogo.language.lexer import words
from nldebug.netlogo.language.outline import Outline
from nldebug.netlogo.language.values import PLURALS

_CLEARS = frozenset(["clear-all", "ca", "__clear-all-and-reset-ticks"])
_STARTS_AFRESH = _CLEARS | {"reset-ticks"}
_MOUSE = frozenset(["mouse-down?", "mouse-inside?", "mouse-xcor", "mouse-ycor"])
_TICKS = frozenset(["tick", "tick-advance"])

type Rule = Callable[[Button], bool]


def find_setup(buttons: Sequence[Button], outline: Outline) -> Button:
    once = [button for button in buttons if not button.forever]
    rules: list[Rule] = [
        lambda button: _is_named(button, "setup"),
        lambda button: outline.uses(button.code, _STARTS_AFRESH),
        lambda button: "setup" in f"{button.label} {button.code}".lower(),
    ]
    if found := _only(once, rules, "setup") or _procedure("setup", outline):
        return found
    if "startup" in outline.procedures:
        return Button("setup", "", forever=False, agent="observer")
    raise _missing("setup", once)


def find_go(buttons: Sequence[Button], outline: Outline) -> Button:
    rules: list[Rule] = [
        lambda button: button.forever and _is_named(button, "go"),
        lambda button: button.forever and outline.uses(button.code, _TICKS),
        lambda button: _is_named(button, "go"),
        lambda button: button.forever and not outline.uses(button.code, _MOUSE),
        lambda button: button.forever and "go" not in outline.procedures,
    ]
    if found := _only(buttons, rules, "go") or _procedure("go", outline):
        return found
    others = [button for button in buttons if not outline.uses(button.code, _CLEARS)]
    single_steps: list[Rule] = [
        lambda button: outline.uses(button.code, _TICKS),
        lambda button: bool(re.match(r"(?i)\s*(go|step)(?![a-z])", button.label)),
    ]
    if found := _only(others, single_steps, "go"):
        return found
    raise _missing("go", others, "\nIf setup does all the work, add: --go '' --steps 0")


def observer_code(button: Button) -> str:
    code = button.code.strip()
    if button.agent == "observer":
        return code
    ending = "\n" if ";" in code else " "
    return f"ask {PLURALS[button.agent]} [ {code}{ending}]"


def _is_named(button: Button, name: str) -> bool:
    return name == button.label.strip().lower() or _words(button) == (name,)


def _words(button: Button) -> tuple[str, ...]:
    return tuple(word.text for word in words(button.code))


def _only(buttons: Sequence[Button], rules: Sequence[Rule], role: str) -> Button | None:
    """The one button that fits the first rule that any fits."""
    for rule in rules:
        fitting = {(_words(b), b.agent): b for b in buttons if _words(b) and rule(b)}
        candidates = list(fitting.values())
        exact = [button for button in candidates if button.label.strip().lower() == role]
        if len(candidates) == 1 or len(exact) == 1:
            return (exact or candidates)[0]
        if candidates:
            raise _undecided(f"Several buttons could be {role}. Choose one:", role, candidates)
    return None


def _procedure(name: str, outline: Outline) -> Button | None:
    return Button(name, name, False, "observer") if name in outline.procedures else None


def _missing(role: str, buttons: Sequence[Button], ending: str = "") -> Undecided:
    advice = f"The model has no {role} button or procedure. Give the code with --{role}"
    return _undecided(advice + (", such as:" if buttons else "."), role, buttons, ending)


def _undecided(opening: str, role: str, buttons: Sequence[Button], ending: str = "") -> Undecided:
    choices = [(button.label.strip(), _one_line(observer_code(button))) for button in buttons]
    listed = "".join(
        f'\n  --{role} {shlex.quote(code)}  (button "{" ".join(label.split())}")'
        for label, code in choices
    )
    return Undecided(opening + listed + ending, role, choices)


def _one_line(code: str) -> str:
    return code if ";" in code or '"' in code else " ".join(code.split())
