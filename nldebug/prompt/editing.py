"""The interactive prompt: history, and completion of commands and of the model's own names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from nldebug.prompt.dispatch import commands
from nldebug.prompt.shell import Shell

_BREAK_WORDS = ("if", "for", "on", "once", "birth", "death", "change")
_LAST_WORD = re.compile(r'[^\s\[\](){}",]*$')
_REPEATED_BY_ENTER = ("advance", "a", "go", "step", "s", "next", "n", "back", "reverse-step", "rs")


class Completions(Completer):
    """Completes commands, the words of `break`, and the model's own names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lstrip()
        start = _LAST_WORD.findall(typed)[0]
        before = typed.removesuffix(start).split()
        if before in ([], ["help"]):
            choices = {command.name: command.summary for command in commands()}
        else:
            keywords = _BREAK_WORDS if before[0] in ("break", "b") else ()
            choices = dict.fromkeys([*keywords, *self._names], "")
        for choice, summary in choices.items():
            if choice.lower().startswith(start.lower()):
                yield Completion(choice, -len(start), display_meta=summary)


def typed_lines(shell: Shell) -> Iterator[str]:
    editor: PromptSession[str] = PromptSession(
        history=_history(),
        completer=Completions(shell.session.names()),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
    )
    shell.say("`help` lists the commands. Tab completes. Enter repeats a step.")
    again = ""
    while True:
        try:
            line = editor.prompt([("bold", f"({shell.session.step}) ")]).strip() or again
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        again = line if line.partition(" ")[0] in _REPEATED_BY_ENTER else ""
        yield from line.splitlines()


class _History(FileHistory):
    """The file of lines that were typed before."""

    def store_string(self, string: str) -> None:
        with suppress(OSError):  # A full disk must not stop the prompt.
            super().store_string(string)


def _history() -> History:
    file = Path(typer.get_app_dir("nldebug"), "history")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return _History(file)
