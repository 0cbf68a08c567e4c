"""How long whole commands take, start included, on models of two sizes."""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import seconds
from benchmarks.growing_models import Case, show_table


def measure(case: Case) -> dict[str, float]:
    def command(verb: str, *words: str, script: str = "") -> float:
        opening = [case.model, "--engine", case.engine]
        whole = [sys.executable, "-m", "nldebug", verb, *opening, *words]
        options = {"cwd": Path(case.model).parent, "input": script, "text": True}
        return seconds(lambda: subprocess.run(whole, check=True, capture_output=True, **options))

    ten, seeded, total = ["--steps", "10"], ["--seed", "1"], case.expression
    checked = ["--assert", f"{total} >= 0", "--report", total, "--csv", "steps.csv"]
    hunt = f"break {case.breakpoint}\ncontinue\nstep 20\ninspect {case.group}\nback\n"
    return {
        "run, setup only": command("run", *seeded, "--steps", "0"),
        "run, ten steps": command("run", *seeded, *ten),
        "  with --assert and --csv": command("run", *seeded, *ten, *checked),
        "debug: break, step, inspect, back": command("debug", *seeded, script=hunt),
        "experiment, four seeds": command("experiment", "--seeds", "1..4", *ten, "--report", total),
    }


def main() -> None:
    show_table(measure)


if __name__ == "__main__":
    main()
