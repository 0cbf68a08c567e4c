"""The debugger on real NetLogo, beside a plain pynetlogo loop and NetLogo's bare rate."""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import nldebug
from benchmarks.common import CONDITION, THREE_MODELS, library_model, seconds, settings_for, show
from tests.modelling import write_model

ROUNDS = 3


def opened(path: Path, **options: object) -> nldebug.Session:
    return nldebug.open(path, seed=1, engine="netlogo", netlogo_version="6", **options)


def rates(name: str, steps: int) -> dict[str, float]:
    """Steps a second over the same steps of the same run, warm, as the best of a few rounds."""
    import jpype
    import pynetlogo

    from nldebug.netlogo.jvm.installations import choose

    path, settings = library_model(name), settings_for(name)
    session = opened(path, settings=settings)
    session.break_if(CONDITION)
    loader = jpype.JClass("java.lang.ClassLoader").getSystemClassLoader()
    jpype.JClass("java.lang.Thread").currentThread().setContextClassLoader(loader)
    link = pynetlogo.NetLogoLink(netlogo_home=str(choose(None, False, "6").home))
    link.load_model(str(path))
    chosen = " ".join(f'set {name} "{value}"' for name, value in settings.items())
    start = f"{chosen} random-seed 1 setup"
    # The fast ways need far more steps of a small model than the slow one, to be timed at all.
    many = steps * (200 if name == "Traffic Basic" else 4)

    def loop() -> None:
        for _ in range(steps):
            link.command("go")
            link.report(CONDITION)

    found: dict[str, list[float]] = {"loop": [], "bare": [], "nldebug": []}
    for _ in range(ROUNDS):
        link.command(start)
        found["loop"].append(steps / seconds(loop))
        link.command(start)
        found["bare"].append(many / seconds(lambda: link.command(f"repeat {many} [go]")))
        session.do(start)
        found["nldebug"].append(many / seconds(lambda: session.run(many)))
    session.close()
    link.kill_workspace()
    return {way: max(figures) for way, figures in found.items()}


def speed() -> None:
    gains = []
    for name, steps in THREE_MODELS.items():
        rate = rates(name, steps)
        print(f"{name}: " + ", ".join(f"{way} {rate[way]:,.0f}" for way in rate) + " steps/s")
        gains.append(rate["nldebug"] / rate["loop"])
        if name != "Traffic Basic":
            share = rate["nldebug"] / rate["bare"]
            show("  share of the bare rate", f"{share:.0%}", "75%", share >= 0.75)
    gain = statistics.geometric_mean(gains)
    show("Beside the pynetlogo loop, geometric mean", f"{gain:.1f} x", "15 x", gain >= 15)


def real_time(folder: Path) -> None:
    busy = "reset-timer while [timer < 0.015] [ ]"
    code = f"to setup reset-ticks end to go {busy} tick end"
    with opened(write_model(folder / "busy.nlogo", code)) as session:
        session.run(5)
        took = seconds(lambda: session.run(300, realtime=1))
    show(
        "300 ticks of 15 ms at 30 frames/s",
        f"{took:.3f} s",
        "10 +- 0.033 s",
        abs(took - 10) < 1 / 30,
    )


def pausing() -> None:
    delays = []
    with opened(
        library_model("Wolf Sheep Predation"), settings=settings_for("Wolf Sheep")
    ) as session:
        for _ in range(50):
            run = session.start()
            time.sleep(random.uniform(0.02, 0.06))
            delays.append(seconds(lambda run=run: (session.pause(), run.result())))
    show("Pause, worst of 50", f"{max(delays) * 1000:.0f} ms", "50 ms + a step", max(delays) < 0.05)


def reading(folder: Path) -> None:
    code = """breed [ants ant] turtles-own [a b c] ants-own [friend]
        to setup create-ants 10000 [
          setxy random-xcor random-ycor set a random-float 1 set b true set c "text"
          set friend one-of ants
        ] end to go end"""
    with opened(write_model(folder / "many.nlogo", code)) as session:
        first, *later = (seconds(lambda: session.table("turtles")) for _ in range(4))
    show("All variables of 10,000 turtles, first time", f"{first:.2f} s", "0.3 s", first < 0.3)
    show("  later times", f"{max(later):.2f} s", "0.3 s", max(later) < 0.3)


def memory(folder: Path) -> None:
    """What Java keeps after a collection, and what Python has allocated."""
    import tracemalloc

    import jpype

    def held() -> float:
        runtime = jpype.JClass("java.lang.Runtime").getRuntime()
        runtime.gc()
        java = runtime.totalMemory() - runtime.freeMemory()
        return (java + tracemalloc.get_traced_memory()[0]) / 2**20

    code = "to setup crt 20 reset-ticks end to go ask turtles [ fd 1 ] print ticks tick end"
    with opened(write_model(folder / "long.nlogo", code), listener=lambda _: None) as session:
        session.break_if(CONDITION)
        session.sample(["mean [xcor] of turtles"])
        tracemalloc.start()
        session.run(100_000)
        before = held()
        session.run(1_000_000)
        growth = held() - before
        tracemalloc.stop()
    show("Memory growth over a million steps", f"{growth:+.1f} MB", "flat (2 MB)", growth < 2)


def main() -> None:
    print(f"{os.cpu_count()} cores")
    speed()
    pausing()
    with tempfile.TemporaryDirectory() as folder:
        for measure in (real_time, reading, memory):
            measure(Path(folder))


if __name__ == "__main__":
    main()
