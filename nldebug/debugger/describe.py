"""Stops in words, the same in every front end."""

import json
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
lazy from subprocess import list2cmdline

from nldebug.debugger.events import Hit, Intervention, Stop
from nldebug.debugger.repeating import Causes, setting_option
from nldebug.debugger.statements import Place
from nldebug.debugger.target import About, Check, Launch
from nldebug.errors import BadInput, Failure, Frame, number_text, place_of

MOST_NAMES = 8
MOST_FRAMES = 20
LONGEST_DETAIL = 2000
_NO_CAUSES = Causes()
_HEADLINES = {
    "reset": "Set up",
    "steps": "Paused",
    "time": "Reached the time",
    "until": "Reached the condition",
    "finished": "The model finished",
    "breakpoint": "Paused",
    "small step": "Paused",
    "paused": "Paused",
    "arrived": "Now",
    "change": "Now",
}


def moment(step: int, time: float | None) -> str:
    return f"step {step}" + ("" if time is None else f", time {number_text(time)}")


def rounded(number: float, digits: int = 6) -> str:
    """In full only if rounding would pass it off as a round number, as 0.9999999 for 1."""
    text = f"{number:.{digits}g}"
    looks_round = text == f"{number:.{digits // 2}g}"
    return number_text(number) if looks_round and float(text) != number else text


def names(entities: Sequence[str]) -> str:
    more = len(entities) - MOST_NAMES
    return ", ".join(entities[:MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def stop(stop: Stop, seed: int, repeat: str, journal: Sequence[Intervention]) -> Iterator[str]:
    if stop.remark:
        yield stop.remark
    if stop.small_step is not None:
        yield f"Phase: {stop.small_step.name}"
        yield from _details(stop.small_step.found)
    for hit in stop.hits:
        if not hit.breakpoint.check.assertion:
            yield from _hit(hit)
    if stop.failure is not None and stop.reason == "diverged":
        yield stop.failure.message
    elif stop.failure is not None:
        yield from _failure(stop, stop.failure, seed)
        yield from (f"  after step {each.step}: {each.description}" for each in journal)
        yield f"Repeat it with: {repeat}"
    elif stop.abandoned is not None:
        way_out = "Reset" if stop.abandoned == "setup" else "Go back, or reset,"
        yield f"Halted part-way through {_unfinished(stop)}. {way_out} to get the seed's run again."
    elif stop.place is not None:
        yield f"{place(stop.place)}, in {_unfinished(stop)}"
        yield f"  {stop.place.code.strip()}"
    elif stop.inside is None:
        yield f"{_HEADLINES[stop.reason]} at {moment(stop.step, stop.time)}."
    elif stop.small_step is None:
        yield f"{_HEADLINES[stop.reason]} inside {_unfinished(stop)}."


def place(place: Place) -> str:
    where = f" at {place_of(place.file, place.line)}" if place.file else ""
    return f"{place.agent or 'an agent'} in {place.procedure}{where}"


def failed_step(stop: Stop) -> int:
    """The step that did not complete, or else the last one that did."""
    return stop.step + ("step" in (stop.abandoned, stop.inside))


def stack(frames: Sequence[Frame]) -> Iterator[str]:
    runs = [(frame, len(list(same))) for frame, same in groupby(frames)]
    for frame, calls in runs[:MOST_FRAMES]:
        place = f" at {place_of(frame.file, frame.line)}" if frame.file else ""
        yield f"  in {frame.name}{place}" + (f" ({calls} calls deep)" if calls > 1 else "")
    if len(runs) > MOST_FRAMES:
        yield f"  and {sum(calls for _, calls in runs[MOST_FRAMES:])} more calls"


def command(
    verb: str,
    launch: Launch,
    about: About,
    stop: Stop,
    assertions: Sequence[Check],
    format: Callable[[Any], str],
    causes: Causes = _NO_CAUSES,
) -> str:
    """`run` goes through the step that failed. `debug` stops just before it."""
    words = ["nldebug", verb, launch.model, *about.options, "--seed", str(launch.seed)]
    left_out = list(causes.left_out)
    for name, value in launch.settings.items():
        try:
            words += ["--set", setting_option(name, value)]
        except BadInput:
            left_out.append(f"{name}={format(value)}")
    for option, code in (("--setup", launch.setup), ("--go", launch.go)):
        if code is not None:
            words += [option, code]
    flags = {"--classic": launch.classic, "--parallel": launch.parallel, "--reseed": launch.reseed}
    words += [flag for flag, is_given in flags.items() if is_given]
    if launch.trial:
        words += ["--as-run", str(launch.trial)]
    for check in assertions:
        words += ["--assert", str(check.condition)]
    if causes.answers:
        words += ["--answers", json.dumps(causes.answers, ensure_ascii=False)]
    for each in causes.scheduled:
        words += ["--after", str(each)]
    if causes.timeout is not None:
        words += ["--timeout", number_text(causes.timeout)]
    if verb == "debug":
        words += ["--steps", str(_step_before(stop))]
    elif stop.reason == "timeout":
        words += causes.limits
    else:
        words += ["--steps", str(failed_step(stop))]
    if left_out:
        lacking = " ".join("; ".join(left_out).split())
        return f"{quoted(words)}  # No option can give: {lacking}"
    return quoted(words)


def _step_before(stop: Stop) -> int:
    return max(failed_step(stop) - 1, 0)


def quoted(words: Sequence[str]) -> str:
    """For this system's shell."""
    if os.name == "nt":
        return list2cmdline(words)
    return shlex.join(words)


def _unfinished(stop: Stop) -> str:
    return "setup" if "setup" in (stop.abandoned, stop.inside) else f"step {stop.step + 1}"


def _hit(hit: Hit) -> Iterator[str]:
    point = hit.breakpoint
    caused = f": {names(hit.entities)}" if hit.entities else ""
    again = f", hit {point.hits}" if point.hits > 1 else ""
    title = (
        f"Breakpoint {point.number} ({point})"
        if point.number
        else f"`{point.check.changes}` changed"
    )
    yield f"{title}{again}{caused}"
    yield from _details(hit.details)


def _details(details: Mapping[str, Any]) -> Iterator[str]:
    for name, detail in details.items():
        text = str(detail)
        more = len(text) - LONGEST_DETAIL
        if more > 0:
            text = f"{text[:LONGEST_DETAIL]}… and {more:,} characters"
        yield f"  {name}: {text}"


def _failure(stop: Stop, failure: Failure, seed: int) -> Iterator[str]:
    place = f"{place_of(failure.file, failure.line)}: " if failure.file else ""
    yield place + failure.message
    when = (
        f"in {_unfinished(stop)}"
        if stop.abandoned or stop.inside
        else f"at {moment(stop.step, stop.time)}"
    )
    yield f"  {f'{failure.agent}, ' if failure.agent else ''}{when}, seed {seed}"
    yield from stack(failure.stack)
