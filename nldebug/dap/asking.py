"""The model's questions are printed in the console, and the next line typed there answers."""

import threading
from concurrent.futures import Future

from nldebug.dap.editor import Editor
from nldebug.debugger.session import Session
from nldebug.debugger.user import Question
from nldebug.prompt.asking import TextUser


class ConsoleUser(TextUser):
    """Puts the model's questions to the user in the editor's debug console."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__(session, editor.say, self._wait_for_answer, asks_again=True)
        self._editor = editor
        self._lock = threading.Lock()
        self._is_closed = False
        self._open: Future[str | None] | None = None

    def ask(self, question: Question) -> str | bool | int | None:
        # There is no Ctrl-C to wait for, so any thread will do.
        return self._ask(question)

    def answer(self, line: str | None) -> bool:
        """Whether a question was open. None leaves it unanswered."""
        with self._lock:
            question = self._open
            self._open = None
        if question:
            question.set_result(line)
        return question is not None

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        self.answer(None)

    def _wait_for_answer(self, prompt: str) -> str | None:
        with self._lock:
            if self._is_closed:
                return None
            answer = self._open = Future()
        reminder = f"Type the answer ({prompt.rstrip('> ')}) in the debug console.\n"
        self._editor.send_event("output", category="important", output=reminder)
        return answer.result()
