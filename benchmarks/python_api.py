"""How long each call of the Python API takes, on models of two sizes."""

from pathlib import Path

import nldebug
from benchmarks.common import seconds, typical
from benchmarks.growing_models import Case, show_table


def measure(case: Case) -> dict[str, float]:
    sessions: list[nldebug.Session] = []
    recording = Path(case.model).with_name("run.nlreplay")
    times = {"open": seconds(lambda: sessions.append(nldebug.open(case.model, **options(case))))}
    with sessions[0] as session:
        times["ten steps"] = seconds(lambda: session.run(10))
        times["record ten steps"] = seconds(lambda: session.record(case.expression, steps=10))
        point = session.break_if(f"{case.expression} < 0")
        times["ten steps with a condition"] = seconds(lambda: session.run(10))
        session.delete(point.number)
        times["evaluate over all agents"] = typical(lambda: session.evaluate(case.expression), 5)
        times["table of all agents"] = typical(lambda: session.table(case.group), 3)
        times["why"] = seconds(lambda: session.why(case.variable))
        times["goto"] = seconds(lambda: session.goto(25))
        times["back"] = typical(session.back, 3)
        times["god event"] = seconds(lambda: session.do(case.god_event))
        times["statement or phase"] = typical(lambda: session.small_step(follow=False), 20)
        times["save"] = seconds(lambda: session.save(recording))
        times["reload"] = seconds(session.reload)
        times["reset"] = seconds(session.reset)
    times["replay"] = seconds(lambda: nldebug.replay(recording, engine=case.engine).close())
    return times


def options(case: Case) -> dict[str, object]:
    return {"seed": 1, "engine": case.engine}


def main() -> None:
    show_table(measure)


if __name__ == "__main__":
    main()
