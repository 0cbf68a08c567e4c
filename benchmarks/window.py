"""The window: how fast it answers, how many frames it draws, and what drawing costs the run."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import seconds, show, typical
from benchmarks.growing_models import Case, engines, show_table
from nldebug.prompt.commands.breakpoints import read_check
from nldebug.ui.painting import world as painting
from nldebug.ui.panes import EntitiesPane, WatchesPane, WorldPane
from nldebug.ui.start_screens import example_path
from tests.modelling import write_model
from tests.ui.window_driver import WindowDriver, start_screen

SECONDS, WARM_UP_SECONDS = 4.0, 4.0
CROWD = """
to setup
  resize-world 0 99 0 99
  ask patches [ set pcolor green - 3 + random 3 sprout {} [ forward random-float 3 ] ]
  reset-ticks
end
to go ask turtles [ forward 0.2 ] tick end
"""
"""Takes the number of turtles on each of its 10,000 patches."""
HANGS = "to setup end to go loop [ ] end"


def opened(model: Path, **options: str) -> WindowDriver:
    desk = WindowDriver(model, **options)
    if not desk.window.has_session():
        sys.exit(f"{model.name} did not open: {desk.window.error_screen.message.text}")
    return desk


def answer_times(desk: WindowDriver) -> list[float]:
    """From when a key is due to be pressed until the screen has the letter, in milliseconds."""
    field, times = desk.pane(EntitiesPane).filter, []
    field.focus_force()

    def press(due: float) -> None:
        field.event_generate("<BackSpace>" if field.get() else "<Key-1>")
        desk.root.update_idletasks()
        desk.root.winfo_pointerxy()
        times.append(1000 * (time.perf_counter() - due))

    for _ in range(int(SECONDS / 0.06)):
        desk.root.after(30, press, time.perf_counter() + 0.03)
        desk.wait(0.06)
    return times


def show_answers(what: str, times: list[float]) -> None:
    figure = f"{statistics.median(times):.0f}, worst {max(times):.0f}"
    show(f"{what}: ms to answer a key", figure, "worst <= 100", max(times) <= 100)


def answering(what: str, model: Path, **options: str) -> None:
    desk = opened(model, **options)
    desk.window.command("run")
    desk.wait(1)
    show_answers(what, answer_times(desk))
    desk.close()


def rates(desk: WindowDriver) -> tuple[float, float]:
    """Frames and steps a second."""
    canvas = desk.pane(WorldPane).canvas
    desk.wait(0.5)
    frames, steps, started = canvas.frames_shown, desk.session.step, time.perf_counter()
    desk.wait(SECONDS)
    elapsed = time.perf_counter() - started
    return (canvas.frames_shown - frames) / elapsed, (desk.session.step - steps) / elapsed


def drawing(engine: str, model: Path) -> None:
    desk = opened(model, engine=engine)
    desk.window.command("real time")
    desk.wait(WARM_UP_SECONDS)
    frames, _ = rates(desk)
    show(f"{engine}, 10,000 turtles, real time: frames/s", f"{frames:.1f}", ">= 30", frames >= 30)
    desk.window.command("run")
    shown, used = desk.pane(WorldPane).canvas.frames_shown, time.process_time()
    frames, drawn = rates(desk)
    shown, used = desk.pane(WorldPane).canvas.frames_shown - shown, time.process_time() - used
    show(f"{engine}, 10,000 turtles, flat out: frames/s", f"{frames:.1f}", ">= 30", frames >= 30)
    print(f"  processor time of all threads, steps included: {1000 * used / shown:.0f} ms a frame")
    show_answers(f"{engine}, flat out", answer_times(desk))

    paint = painting.paint
    painting.paint = lambda *arguments: time.sleep(0.5) or paint(*arguments)
    frames, behind = rates(desk)
    painting.paint = paint
    desk.pane(WorldPane).live_button.invoke()
    _, undrawn = rates(desk)
    share = behind / undrawn
    what = f"{engine}, painter held to {frames:.0f} frames/s: speed of run"
    show(what, f"{share:.0%}", ">= 90% undrawn", share >= 0.9)
    print(f"  drawing every frame it can: {drawn:,.0f} steps/s; not drawing: {undrawn:,.0f}")
    desk.close()


def table(model: Path) -> None:
    desk = opened(model)
    pane, times = desk.pane(EntitiesPane), []
    for place in range(50):
        started = time.perf_counter()
        desk.root.tk.call(pane.list_view.bar["command"], "moveto", place / 50)
        desk.root.update_idletasks()
        times.append(1000 * (time.perf_counter() - started))
    show("100,000 entities: ms to scroll, worst", f"{max(times):.0f}", "<= 100", max(times) <= 100)
    show_answers("100,000 entities, filtering", answer_times(desk))
    desk.close()


def features(case: Case) -> dict[str, float]:
    """Each from the user's act until every pane shows its result."""
    desks: list[WindowDriver] = []
    times = {"open": seconds(lambda: desks.append(opened(Path(case.model), engine=case.engine)))}
    desk = desks[0]
    link, pane = desk.window.link, desk.pane(EntitiesPane)

    def timed(act: Callable[[], object], repeats: int = 1) -> float:
        def act_and_wait() -> None:
            act()
            desk.until(lambda: desk.is_in("at rest") and link.is_settled)

        return typical(act_and_wait, repeats)

    def pressed(command: str, repeats: int = 1) -> float:
        return timed(lambda: desk.window.command(command), repeats)

    def choose_group(group: str) -> None:
        pane.group.set(group)
        pane.group.event_generate("<<ComboboxSelected>>")

    times["table of all agents"] = timed(lambda: choose_group(case.group))
    times["step"] = pressed("big step", 3)
    times["small step"] = pressed("small step", 3)
    point = desk.session.add_breakpoint(read_check(case.breakpoint))
    times["run to a breakpoint in step 10"] = pressed("run")
    desk.session.delete(point.number)
    names = iter(pane.table.names)
    times["inspect an agent"] = timed(lambda: link.select(next(names)), 5)
    watches = desk.pane(WatchesPane)
    times["watch over all agents"] = timed(
        lambda: watches.attempt(lambda: desk.session.watch(case.expression))
    )
    times["back"] = pressed("back")
    desk.close()
    return times


def main() -> None:
    if not shutil.which("Xvfb"):
        sys.exit("This benchmark draws on Xvfb. Install it.")
    os.environ["DISPLAY"] = start_screen()
    with tempfile.TemporaryDirectory() as folder:
        for engine in [each for each in engines() if each != "devs"]:
            crowd = write_model(Path(folder, "crowd.nlogo"), CROWD.format(1), frame_rate=35)
            drawing(engine, crowd)
            hangs = write_model(Path(folder, "hangs.nlogo"), HANGS)
            answering(f"{engine}, hung in a step", hangs, engine=engine)
        answering("DEVS particles, flat out", example_path("examples/particles.py"))
        table(write_model(Path(folder, "many.nlogo"), CROWD.format(10)))
    show_table(features)


if __name__ == "__main__":
    main()
