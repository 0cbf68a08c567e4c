"""How long an editor waits for each feature, on models of two sizes."""

import subprocess
import sys

from benchmarks.common import seconds, show, typical
from benchmarks.growing_models import Case, show_table
from tests.dap.client import Client

TARGET_MS = 50
STEP = "step, to the stop"


def measure(case: Case) -> dict[str, float]:
    words = [sys.executable, "-m", "nldebug", "dap"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter:
        editor = Client(adapter.stdin, adapter.stdout)

        def open_model() -> None:
            editor.ask("initialize", adapterID="nldebug", supportsVariablePaging=True)
            options = {"engine": case.engine, "follow": "any", "stopOnEntry": True}
            editor.ask("launch", model=case.model, seed=1, **options)
            editor.begin()

        def run_to_breakpoint() -> None:
            editor.break_on(case.breakpoint)
            assert editor.move("continue")["reason"] == "function breakpoint"
            editor.break_on()

        def step_and_look() -> None:
            editor.move("stepIn")
            editor.stack()
            for scope in editor.scopes().values():
                if not scope["expensive"]:
                    editor.parts(scope)

        def list_agents() -> list[dict[str, object]]:
            group = editor.parts(editor.scopes()["World"])[case.group]
            return list(editor.parts(group, filter="indexed", start=1000, count=100).values())

        times = {
            "start and open": seconds(open_model),
            STEP: typical(lambda: editor.move("stepIn"), 40),
            "step, with every scope": typical(step_and_look, 20),
            "continue to a breakpoint in step 10": seconds(run_to_breakpoint),
            "list a hundred agents": typical(list_agents, 3),
        }
        agents = list_agents()
        times["variables of those hundred"] = seconds(lambda: list(map(editor.parts, agents)))
        times["evaluate over all agents"] = typical(lambda: editor.value(case.expression), 5)
        times["step back"] = seconds(lambda: editor.move("stepBack"))
        editor.ask("disconnect")
    return times


def main() -> None:
    steps = []

    def measure_and_keep(case: Case) -> dict[str, float]:
        times = measure(case)
        steps.append(1000 * times[STEP])
        return times

    show_table(measure_and_keep)
    worst = max(steps)
    show("one step, slowest of these", f"{worst:.1f} ms", f"{TARGET_MS} ms", worst < TARGET_MS)


if __name__ == "__main__":
    main()
