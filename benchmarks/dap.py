"""How long an editor waits for one step: for the stop, and until its panes are full again."""

import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.common import seconds, show
from tests.dap.client import Client

MARKET = Path(__file__).parents[1] / "nlogo_models/market.nlogo"
STEPS = 200
TARGET_MS = 50


def measure(engine: str) -> None:
    words = [sys.executable, "-m", "nldebug", "dap"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter:
        editor = Client(adapter.stdin, adapter.stdout)
        editor.ask("launch", model=str(MARKET), seed=1, engine=engine, follow="any")
        editor.break_on("buy-from")
        editor.begin()
        editor.break_on()

        def step_and_look() -> None:
            editor.move("stepIn")
            editor.stack()
            for scope in editor.scopes().values():
                if not scope["expensive"]:
                    editor.parts(scope)

        ways = {"to the stop": lambda: editor.move("stepIn"), "with every scope": step_and_look}
        for what, work in ways.items():
            times = sorted(1000 * seconds(work) for _ in range(STEPS))
            figure = f"{median(times):.1f} ms, 95% {times[STEPS * 95 // 100]:.0f}"
            show(
                f"{engine}: one step, {what}", figure, f"{TARGET_MS} ms", median(times) < TARGET_MS
            )
        editor.ask("disconnect")


def main() -> None:
    for engine in sys.argv[1:] or ("builtin", "netlogo"):
        measure(engine)


if __name__ == "__main__":
    main()
