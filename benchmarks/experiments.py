"""Experiments: beside BehaviorSpace and a pynetlogo loop, on two workers, and over many runs."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.common import library_model, seconds, show
from nldebug.netlogo.jvm.installations import choose
from tests.experiments import oracle
from tests.modelling import write_model

RUNS, STEPS, THREADS = 200, 200, 2
LOOP_RUNS = 10
METRICS = ("count sheep", "count wolves", "count grass")
GRASS = '"sheep-wolves-grass"'


def timed(*words: object) -> tuple[float, float]:
    """Wall and processor seconds of a command, start-up included."""
    before = os.times()
    wall = seconds(lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True))
    after = os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def experiment(model: Path, *words: object) -> list[object]:
    return [sys.executable, "-m", "nldebug", "experiment", model, *words]


def pynetlogo_loop() -> None:
    """Prints its start-up time, and the time of one run once Java is warm."""
    started = time.perf_counter()
    import jpype
    import pynetlogo

    installation = choose(None, False, "6")
    link_jar = Path(pynetlogo.__file__).parent / "java/netlogolink.jar"
    jpype.startJVM(
        *oracle.java_options(installation),
        jvmpath=str(installation.usable_javas()[0].library),
        classpath=[str(installation.jar), str(link_jar)],
    )
    link = pynetlogo.NetLogoLink(netlogo_home=str(installation.home))
    link.load_model(str(library_model("Wolf Sheep Predation")))

    def run(number: int) -> None:
        link.command(f"set model-version {GRASS} random-seed {number} setup")
        rows = [[link.report(metric) for metric in METRICS]]
        for _ in range(STEPS):
            link.command("go")
            rows.append([link.report(metric) for metric in METRICS])

    start_up = time.perf_counter() - started
    times = [seconds(lambda number=number: run(number)) for number in range(1, LOOP_RUNS + 1)]
    later = times[LOOP_RUNS // 2 :]
    print(start_up + sum(times) + (RUNS - LOOP_RUNS) * sum(later) / len(later), flush=True)
    os._exit(0)


def beside_peers(folder: Path) -> None:
    model, installation = library_model("Wolf Sheep Predation"), choose(None, False, "6")
    values = {"model-version": [GRASS], "random-seed": (1, 1, RUNS)}
    setup_file = folder / "runs.xml"
    design = oracle.experiment_xml(".nlogo", steps=STEPS, metrics=METRICS, values=values)
    setup_file.write_text(oracle.experiments_xml(design))
    shared = ["--setup-file", setup_file, "--threads", THREADS, "--table"]
    java = installation.usable_javas()[0].home / "bin/java"
    options = ["-XX:MaxRAMPercentage=50", *oracle.java_options(installation)]
    main = ["-cp", installation.jar, "org.nlogo.headless.Main", "--model", model]
    theirs = timed(java, *options, *main, *shared, folder / "theirs-table.csv")
    ours = timed(*experiment(model, "--engine", "netlogo", *shared, folder / "ours-table.csv"))
    tables = [sorted(oracle.lines(folder / side, "table")) for side in ("theirs", "ours")]
    print(f"{RUNS} runs of {STEPS} steps on {THREADS} threads; same rows: {tables[0] == tables[1]}")
    for name, (wall, processor) in (("BehaviorSpace", theirs), ("nldebug", ours)):
        print(f"  {name}: {wall:.1f} s, {processor:.1f} s of processor time")
    share = ours[0] / theirs[0]
    show("Time beside BehaviorSpace's", f"{share:.2f} x", "1 x", share <= 1)
    command = [sys.executable, "-m", "benchmarks.experiments", "loop"]
    loop = float(subprocess.check_output(command, text=True).split()[-1])
    print(f"  pynetlogo loop: {loop:.0f} s, scaled up from {LOOP_RUNS} runs")
    show("Time beside the loop's", f"{ours[0] / loop:.2f} x", "0.2 x", ours[0] <= loop / 5)


def two_workers(folder: Path) -> None:
    words = ["--engine", "builtin", "--runs", 60, "--steps", 100, "--seed", 1]
    words += ["--set", f"model-version={GRASS[1:-1]}", "--report", "count sheep"]
    command = experiment(
        library_model("Wolf Sheep Predation"), *words, "--csv", folder / "runs.csv"
    )
    one, two = (timed(*command, "--threads", threads) for threads in (1, 2))
    for workers, (wall, processor) in enumerate((one, two), 1):
        print(f"  built-in engine on {workers}: {wall:.1f} s, {processor:.1f} s of processor time")
    show("Two workers beside one", f"{one[0] / two[0]:.2f} x", "1.7 x", one[0] / two[0] >= 1.7)


def memory(folder: Path) -> None:
    """The resident memory of the command and its workers, early on and at the end."""
    code = "to setup clear-all crt 3 reset-ticks end to go ask turtles [ fd random 3 ] tick end"
    model, results = write_model(folder / "tiny.nlogo", code, radius=1), folder / "many.csv"
    words = ["--engine", "builtin", "--runs", 100_000, "--steps", 2, "--csv", results]
    words += ["--report", "mean [xcor] of turtles", "--junit", folder / "many.xml"]
    started, sizes = time.perf_counter(), []
    with psutil.Popen(
        list(map(str, experiment(model, *words))), stderr=subprocess.DEVNULL
    ) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                sizes.append(sum(each.memory_info().rss for each in family) / 2**20)
            time.sleep(0.2)
    early, late = max(sizes[: len(sizes) // 5]), max(sizes)
    rows = sum(1 for _ in results.open())
    print(
        f"  100,000 runs, {rows - 1:,} rows, {time.perf_counter() - started:.0f} s, {late:.0f} MB"
    )
    growth = late - early
    show("Memory growth after the first fifth", f"{growth:+.1f} MB", "flat (10 MB)", growth < 10)


def main() -> None:
    if sys.argv[1:] == ["loop"]:
        pynetlogo_loop()
    print(f"{os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        for measure in (beside_peers, two_workers, memory):
            if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
                measure(Path(folder))


if __name__ == "__main__":
    main()
