"""Looking gives the value that the model's own code would."""

import pytest

CODE = """
    breed [ ants ant ]
    globals [ colony seen ]
    to setup create-ants 3 set colony ants reset-ticks end
    to go
      set seen count ants-on ants
      tick
    end
    to timed set seen count ants-on ants + 0 * timer end
"""


@pytest.mark.parametrize(
    "reporter",
    [
        "count ants-on ants",
        "count ants-on colony",
        "count turtles-on ants",
        "map [ x -> count ants-on ants ] [ 1 ]",
        "count ants-on ants-on ants with [ who > 0 ]",
        "[ count ants-on other ants ] of ant 0",
        "sum [ 1 ] of ants-on turtles",
    ],
)
def test_print_and_do_agree(model, opened, reporter):
    session = opened(model(CODE))
    session.do(f"set seen {reporter}")
    assert session.evaluate(reporter) == session.evaluate("seen")


def test_a_watched_statement_and_one_that_reads_the_clock_keep_their_values(model, opened):
    session = opened(model(CODE))
    session.do("timed")
    assert session.evaluate("seen") == 9
    session.do("set seen 0")
    session.break_on_change("seen")
    (hit,) = session.run(3).hits
    assert hit.details["new"] == "9"


def test_a_condition_holds_every_time(model, opened):
    session = opened(model(CODE))
    session.break_at("go", condition="count ants-on ants = 9")
    assert [session.run(9).step for _ in range(3)] == [0, 1, 2]
