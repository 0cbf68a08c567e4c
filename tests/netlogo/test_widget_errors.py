"""An error in a plot, pen or monitor is shown once, with its line, and the run goes on."""

import csv

import pytest

from nldebug import Notice
from tests.modelling import monitor, plot

CODE = """
    globals [ drawn ]
    to setup clear-all create-turtles 1 reset-ticks end
    to go tick if ticks = 4 [ clear-all-plots ] end
    to-report share
      report 1 / (2 - ticks)
    end
"""
COUNTING = plot("Later", "sound", "set drawn drawn + 1")


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def with_code(widget, place, code):
    """The plot with one more piece of code: its own setup or update, or its pen's setup."""
    lines, xml = widget
    old, new = {
        "setup": ('"" ""\nPENS', f'"{code}" ""\nPENS'),
        "update": ('"" ""\nPENS', f'"" "{code}"\nPENS'),
        "pen setup": ('true "" ', f'true "{code}" '),
    }[place]
    tag = place.split()[-1]
    split = xml.rpartition if place == "pen setup" else xml.partition
    before, _, after = split(f"<{tag}></{tag}>")
    return lines.replace(old, new), f"{before}\n<{tag}>{code}</{tag}>\n{after}"


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("plot count wolves", ": Nothing named WOLVES has been defined."),
        ("plot 7 / (2 - ticks)", ": Division by zero."),
        ("plot-pen-reset if ticks = 1 [ error 7 ]", ": 7"),
        ("error ticks", ": 0"),
        ("ask turtles [ error 7 ]", ", run by turtle 0: 7"),
        ("plot share + 7", ": Division by zero. ({model}:{share})"),
    ],
)
def test_a_failing_pen_is_named_once(model, opened, events, line_of, code, complaint):
    path = model(CODE, plot("Herd", "size", code), COUNTING)
    session = opened(path)
    session.advance(6)
    session.goto(1)
    session.reset()
    session.advance(6)
    complaint = complaint.format(model=path.name, share=line_of(path, "report 1 /"))
    place = f"{path.name}:{line_of(path, code)}"
    assert notices(events) == [f'{place}: plot "Herd", pen "size"{complaint}']
    assert session.evaluate("drawn") == 7


@pytest.mark.parametrize("code", ["plot oops", "error 7"])
@pytest.mark.parametrize(
    ("place", "named"),
    [("setup", ", setup code"), ("update", ""), ("pen setup", ', pen "sound", setup code')],
)
def test_other_plot_code_fails_alone(model, opened, events, line_of, place, named, code):
    path = model(CODE, with_code(COUNTING, place, code))
    session = opened(path)
    session.advance(2)
    (notice,) = notices(events)
    assert notice.startswith(f'{path.name}:{line_of(path, code)}: plot "Later"{named}: ')
    assert session.evaluate("drawn") == 3


def test_a_pen_goes_on_after_its_error_as_in_netlogo(model, opened):
    session = opened(model(CODE, plot("Herd", "size", "plot share set drawn drawn + 1")))
    session.advance(3)
    assert session.evaluate("drawn") == 3


def test_a_pen_that_is_still_broken_after_a_reload_is_named_again(model, opened, events):
    session = opened(model(CODE, plot("Herd", "size", "plot wolves")))
    model(CODE, plot("Herd", "size", "error 7"))
    session.reload()
    assert [text.rpartition(": ")[2] for text in notices(events)] == [
        "Nothing named WOLVES has been defined.",
        "7",
    ]


def test_a_monitor_is_named_once(model, opened, events, line_of):
    monitors = (
        monitor("count turtles"),
        monitor("count wolves", "Pack"),
        monitor("0 + share", "Part"),
    )
    path = model(CODE, *monitors)
    session = opened(path)
    pack = f'{path.name}:{line_of(path, "count wolves")}: monitor "Pack"'
    assert notices(events) == [f"{pack}: Nothing named WOLVES has been defined."]
    session.advance(2)
    for _ in range(2):
        states = [
            each.state for each in session.read(lambda target: target.monitor_values()).result()
        ]
        assert states[1:] == ["failed", "failed"]
    part = f'{path.name}:{line_of(path, "0 + share")}: monitor "Part": Division by zero.'
    assert notices(events)[1:] == [f"{part} ({path.name}:{line_of(path, 'report 1 /')})"]


@pytest.mark.parametrize("code", ["plot count wolves", "error 7"])
def test_the_command_line_runs_on_and_says_so_once(model, command, engine_options, code):
    path = model(CODE, plot("Herd", "size", code))
    done = command("run", path, "--steps", 3, *engine_options)
    assert (done.status, done.err.count('pen "size"')) == (0, 1)
    sweep = "--seeds", "1..3", "--steps", 2, "--final", "--report", "ticks", "--csv", "-"
    done = command("experiment", path, *sweep, *engine_options)
    assert (done.status, done.err.count('pen "size"')) == (0, 1)
    assert [row["ticks"] for row in csv.DictReader(done.out.splitlines())] == ["2"] * 3
