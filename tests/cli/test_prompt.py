import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from nldebug.prompt.dispatch import commands
from nldebug.prompt.editing import Completions

CODE = """
    globals [speed]
    breed [cats cat]
    cats-own [lives]
    to setup create-ordered-cats 25 [ set lives 3 + who ] reset-ticks end
    to go
      ask cats [ set lives lives - 1 if lives < 0 [ die ] ]
      tick
    end
"""


@pytest.fixture
def debug(command, model, engine_options):
    def run(script):
        done = command("debug", model(CODE), "--seed", 1, *engine_options, stdin=script)
        assert done.status == 0
        return done.out.splitlines()[1:], done.err.splitlines()[1:]

    return run


def test_print_gives_the_value_alone_on_a_line(debug):
    out, _ = debug('do type "x"\nprint count cats\nprint "a [b]"\nprint (list "a" 0.5 cat 1)')
    assert out == ["x", "25", "a [b]", '["a" 0.5 (cat 1)]']


def test_a_refused_command_says_why_and_the_next_one_runs(debug):
    refused = [
        "contnue",
        "advance x",
        "print",
        "reset now",
        "break 5 +",
        "delete 9",
        "set x",
        "finish",
    ]
    out, err = debug("\n".join([*refused, "; a comment", "", "print ticks", "quit", "print 1"]))
    assert out == ["0"]
    assert len(err) == len(refused)
    assert err[0] == "There is no command contnue. Did you mean continue?"


def test_what_a_modeller_types_out_of_habit_works_or_says_what_to_type(debug):
    out, err = debug("go\ncount cats\nshow ticks\nask cats [ die ]\nbreak if lives = 0\ncount cats")
    assert out == ["Paused at step 1, time 1.", "25", "1", "25"]
    assert err[1] == "To run it as a god event: do ask cats [ die ]"
    assert err[2].endswith("write: any? turtles with [lives = 0]")


def test_several_statements_at_once_end_early_at_a_breakpoint(debug):
    out, _ = debug("step 3\nreset\nbreak go\nnext 50")
    assert (out[0].startswith("cat "), out[1]) == (True, out[-1])
    assert out[-2].startswith("observer in go") and out[-2].endswith("in step 1")


def test_a_hunt_with_breakpoints_and_watches(debug):
    out, _ = debug("""
        watch count cats
        break for cats if lives = 0
        break once on death of cats
        continue
        disable 1
        continue
        toggle 1
        skip 1 3
        c
        breakpoints
    """)
    assert out == [
        "  count cats = 25",
        "To stop when it changes: watch stop count cats",
        "Breakpoint 1: for cats if lives = 0",
        "Breakpoint 2: on death of cats (once)",
        "Breakpoint 1 (for cats if lives = 0): cat 0",
        "Paused at step 3, time 3.",
        "  count cats = 25",
        "Breakpoint 1 is disabled.",
        "Breakpoint 2 (on death of cats): cat 0",
        "Paused at step 4, time 4.",
        "  count cats = 24",
        "Breakpoint 1 is enabled.",
        "Breakpoint 1: for cats if lives = 0 (on, skips 3)",
        "Breakpoint 1 (for cats if lives = 0), hit 4: cat 4",
        "Paused at step 7, time 7.",
        "  count cats = 21",
        "#  state        hits  when",
        "1  on, skips 3  4     for cats if lives = 0",
        "2  off          1     on death of cats",
    ]


def test_god_events_and_reset(debug):
    out, _ = debug("""
        advance 2
        set speed 2 * 3
        set lives of cat 0 to 50
        do ask cat 1 [ die ]
        print (list speed [lives] of cat 0 count cats)
        reset
        print (list speed [lives] of cat 0 count cats)
    """)
    assert out[1::2] == ["[6 50 24]", "[0 3 25]"]


def test_inspect_one_agent_and_a_long_table(debug):
    out, _ = debug("inspect cat 2\ninspect cats")
    assert (out[0], ["lives", "5"] in [line.split() for line in out]) == ("cat 2", True)
    assert out[-2] == "and 5 more"
    assert out[-1].startswith("All 25: xcor 0, ycor 0")


def test_where_gives_the_stack_of_an_error(debug):
    out, _ = debug('set lives of cat 3 to "x"\nadvance\nwhere')
    assert sum("in go at model.nlogo" in line for line in out) == 4


def test_help_covers_every_command(debug):
    out, _ = debug("help\nhelp b")
    assert all(any(line.strip().startswith(each.usage) for line in out) for each in commands())
    assert "break on birth of wolves" in out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rea", ["realtime"]), ("print count [li", ["lives"]), ("break o", ["on", "once"])],
)
def test_completion(typed, offered):
    completions = Completions(["cats", "lives"]).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in completions] == offered
