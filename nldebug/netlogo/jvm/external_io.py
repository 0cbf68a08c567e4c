"""Sending a model's reads of the clock, the mouse and the user through Python."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import jpype

from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.files import JvmFiles
from nldebug.netlogo.jvm.instructions import (
    in_place_of,
    plain,
    python_reporter,
    rebuilt,
    with_blocks,
    word,
)
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.jvm.machine import java
from nldebug.netlogo.language.values import Value
from nldebug.netlogo.probing import EXTERNAL_READS, ExternalInputs, index_of_choice


class InputInterceptor:
    """Replaces the primitives of `EXTERNAL_READS` in compiled code with calls to Python."""

    def __init__(
        self, workspace: Any, jobs: Jobs, external_inputs: ExternalInputs, files: JvmFiles
    ) -> None:
        self._files = files
        self._workspace = workspace
        self._jobs = jobs
        self._external_inputs = external_inputs
        self._last_runs: dict[tuple[Any, ...], float] = {}
        self._step: object = None

    def intercept(self, procedure: Any) -> None:
        """A statement that reads an external input loses its generated code, and no other does."""
        for part in with_blocks(procedure):
            code = part.code()
            for index, command in enumerate(list(code)):
                if _reads_external_input(command):
                    code[index] = rebuilt(command, self._intercepted)
                    code[index].init(self._workspace)

    def _intercepted(self, node: Any) -> Any:
        name = word(node)
        if name not in EXTERNAL_READS or not _is_the_primitive(node):
            return node

        def report(inputs: Sequence[Any], context: Any) -> Any:
            details = [to_python(each) for each in inputs]
            read = (
                self._external_inputs.peek
                if self._jobs.is_observing
                else self._external_inputs.read
            )
            answer = read(name, details, self._usual(name, node, details, context))
            if name == "user-one-of":
                return inputs[1].get(index_of_choice(answer, details))
            return to_java(
                answer is not False if name == "user-message" else answer, self._jobs.world
            )

        reporter = in_place_of(node, python_reporter(report, node.args), self._workspace)
        if not isinstance(node, java("org.nlogo.nvm.Command")):
            return reporter
        branch = java("org.nlogo.prim.etc._if")()
        branch.args = jpype.JArray(java("org.nlogo.nvm.Reporter"))([reporter])
        branch.next = node.next
        branch.switches = node.switches
        branch.offset = node.offset if name == "every" else node.next
        return in_place_of(node, branch, self._workspace)

    def _usual(
        self, name: str, node: Any, details: Sequence[Any], context: Any
    ) -> Callable[[], Value]:
        def usual() -> Value:
            if name == "every":
                return self._is_due((node, context.job, context.agent), details[0])
            if name == "user-message":
                return True
            if name == "file-exists?":
                return self._files.exists(str(details[0]))
            if name.startswith("user-"):
                error = java("org.nlogo.nvm.RuntimePrimitiveException")
                raise error(context, node, "You can't get user input headless.")
            return to_python(node.report(context))

        return usual

    def _is_due(self, block: tuple[Any, ...], delay: float) -> bool:
        if (step := self._jobs.current_step()) != self._step:
            self._step = step
            self._last_runs = {}
        now = time.monotonic()
        is_due = block not in self._last_runs or now >= self._last_runs[block] + delay
        if is_due:
            self._last_runs[block] = now
        return is_due


def _reads_external_input(instruction: Any) -> bool:
    node = plain(instruction)
    return word(node) in EXTERNAL_READS or any(map(_reads_external_input, node.args))


def _is_the_primitive(node: Any) -> bool:
    """A concise anonymous procedure, and its inputs, share the primitive's word."""
    name = str(node.getClass().getSimpleName())
    return not any(part in name for part in ("lambda", "variable", "extern"))
