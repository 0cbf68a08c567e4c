"""The model's questions, put to the user as text."""

from collections.abc import Callable

from nldebug.debugger.session import Session
from nldebug.debugger.user import Question, User

_YES_OR_NO = frozendict(y=True, yes=True, true=True, n=False, no=False, false=False)


class TextUser(User):
    """Asks the model's questions as text. `read_answer` gives a line, or None at the end."""

    def __init__(
        self,
        session: Session,
        say: Callable[[str], None],
        read_answer: Callable[[str], str | None],
        *,
        asks_again: bool,
    ) -> None:
        self._session = session
        self._say = say
        self._read_answer = read_answer
        self._asks_again = asks_again

    def ask(self, question: Question) -> str | bool | int | None:
        # Ctrl-C reaches only the main thread, so that is where to wait for an answer.
        return self._session.on_waiting_thread(lambda: self._ask(question))

    def _ask(self, question: Question) -> str | bool | int | None:
        self._say(question.text or f"Name a {question.kind}.")
        if question.kind == "message":
            return True
        for number, choice in enumerate(question.choices, 1):
            self._say(f"  {number}  {choice}")
        while (line := self._read_answer(f"{question.kind}> ")) is not None:
            answer = _read_answer_to(question, line)
            if answer is not None or not self._asks_again:
                return answer
        return None


def _read_answer_to(question: Question, line: str) -> str | bool | int | None:
    word = line.strip()
    if question.kind == "text":
        return line
    if question.kind == "yes or no":
        return _YES_OR_NO.get(word.lower())
    if question.kind != "choice":
        return word or False
    numbers = [str(number) for number in range(1, len(question.choices) + 1)]
    for spellings in (list(question.choices), numbers):
        if word in spellings:
            return spellings.index(word)
    return None
