"""The model's questions are printed in the console, and the next line typed there answers."""

from concurrent.futures import Future, InvalidStateError

from nldebug.dap.editor import Editor
from nldebug.debugger.session import Session
from nldebug.debugger.user import Question
from nldebug.prompt.asking import TextUser


class Questions:
    def __init__(self) -> None:
        self._open: Future[str | None] | None = None

    def wait_for_answer(self, editor: Editor, prompt: str) -> str | None:
        answer = self._open = Future()
        reminder = f"Type the answer ({prompt.rstrip('> ')}) in the debug console.\n"
        editor.tell("output", category="important", output=reminder)
        return answer.result()

    def answer(self, line: str | None) -> bool:
        """Whether a question was open. None leaves it unanswered."""
        try:
            if question := self._open:
                question.set_result(line)
        except InvalidStateError:
            return False
        return question is not None


class ConsoleUser(TextUser):
    def __init__(self, session: Session, editor: Editor, questions: Questions) -> None:
        def read(prompt: str) -> str | None:
            return questions.wait_for_answer(editor, prompt)

        super().__init__(session, editor.say, read, insists=True)

    def ask(self, question: Question) -> str | bool | int | None:
        # There is no Ctrl-C to wait for, so any thread will do.
        return self._ask(question)
