import pytest

from nldebug import BadInput, Notice, RunFailed

HERD = """
    extensions [table]
    globals [calls stored tab]
    breed [sheep a-sheep]
    breed [wolves wolf]
    turtles-own [energy]
    to setup
      clear-all
      create-sheep 4 [ set energy who + 2 ]
      create-wolves 1 [ set energy 100 ]
      set stored [x -> counted]
      set tab table:make
      reset-ticks
    end
    to go
      tick
      ask turtles [ set energy energy - 1 ]
      if ticks = 5 [ ask a-sheep 1 [ die ] ask wolf 4 [ hatch 2 ] ]
      if ticks = 7 [ ask a-sheep 0 [ hatch 1 create-link-with wolf 4 ] ]
      if ticks = 8 [ ask links [ die ] ]
      if ticks = 10 [ stop ]
    end
    to-report counted
      set calls calls + 1
      report calls
    end
    to-report fetched report stored end
    to-report indirect report counted end
    to-report total [agents]
      let sum-so-far 0
      foreach sort agents [each -> set sum-so-far sum-so-far + [energy] of each]
      report sum-so-far
    end
    to-report cull ask one-of sheep [ die ] report true end
    to-report remember table:put tab 1 2 report true end
    to-report call-stored foreach [1] stored report true end
"""


@pytest.fixture
def herd(model, opened):
    return opened(model(HERD))


def caught(stop):
    return stop.step, [list(hit.entities) for hit in stop.hits]


def test_a_condition_for_the_observer(herd):
    herd.break_if("count sheep < 4 ; a comment")
    assert caught(herd.run()) == (5, [[]])


def test_a_condition_for_each_agent_names_them(herd):
    herd.break_if("energy < 0", among="sheep")
    assert caught(herd.run()) == (3, [["a-sheep 0"]])
    assert caught(herd.run()) == (4, [["a-sheep 0", "a-sheep 1"]])


def test_a_condition_for_one_agent_and_for_patches(herd):
    herd.break_if("energy < 0", among="a-sheep 2")
    herd.break_if("any? wolves-here and ticks = 5", among="patches")
    assert caught(herd.run()) == (5, [["a-sheep 2"], ["patch 0 0"]])


def test_any_and_all_name_the_agents_too(herd):
    herd.break_if("any? sheep with [energy < 0]", once=True)
    assert caught(herd.run()) == (3, [["a-sheep 0"]])
    herd.require("all? sheep [energy > -2]")
    with pytest.raises(RunFailed) as raised:
        herd.run()
    assert raised.value.stop.failure.agent == "a-sheep 0"


@pytest.mark.parametrize(
    ("event", "among", "expected"),
    [
        ("birth", None, (5, [["wolf 5", "wolf 6"]])),
        ("birth", "sheep", (7, [["a-sheep 7"]])),
        ("birth", "links", (7, [["link 0 4"]])),
        ("death", None, (5, [["a-sheep 1"]])),
        ("death", "a-sheep 1", (5, [["a-sheep 1"]])),
        ("death", "links", (8, [["link 0 4"]])),
        ("death", "wolves", (10, [])),
        ("birth", "sheep with [energy < 0 and who < 7]", (10, [])),
    ],
)
def test_births_and_deaths(herd, event, among, expected):
    herd.break_on(event, among)
    assert caught(herd.run()) == expected


def test_a_god_events_births_are_not_the_steps(herd):
    herd.break_on("birth")
    herd.advance()
    herd.do("create-sheep 1")
    assert herd.run().step == 5


def test_the_step_that_stops_is_checked_too(herd):
    herd.require("ticks < 10")
    with pytest.raises(RunFailed, match="Assertion failed: ticks < 10") as raised:
        herd.run()
    assert raised.value.stop.step == 10


@pytest.mark.parametrize(
    ("condition", "among"), [("[energy] of a-sheep 1 > 50", None), ("energy > 50", "a-sheep 1")]
)
def test_a_breakpoint_on_something_gone_is_disabled_with_a_warning(herd, events, condition, among):
    herd.break_if(condition, among=among)
    assert herd.run().reason == "finished"
    assert not herd.breakpoints[0].enabled
    (warning,) = [event.text for event in events if isinstance(event, Notice)]
    assert "Breakpoint 1" in warning and "does not exist" in warning


def test_a_breakpoint_that_fails_otherwise_pauses_there(herd):
    herd.break_if("1 / (ticks - 3) > 5")
    assert (herd.run().step, herd.breakpoints[0].enabled) == (3, False)


@pytest.mark.parametrize(
    ("condition", "among", "message"),
    [
        ("count sheep", None, "gives 4, not true or false"),
        ("energy", "sheep", "not true or false"),
        ("count shepe > 1", None, "SHEPE"),
        ("energy < 0", None, "turtle"),
        ("true", "ticks", "not an agent or an agentset"),
        ("", None, "empty"),
    ],
)
def test_bad_conditions_are_refused_at_once(herd, condition, among, message):
    with pytest.raises(BadInput, match=message):
        herd.break_if(condition, among=among)
    assert herd.breakpoints == []


def test_a_condition_that_stops_being_true_or_false(herd):
    herd.require("ifelse-value ticks < 2 [true] [ticks]")
    with pytest.raises(BadInput, match="gives 2, not true or false"):
        herd.run()


@pytest.mark.parametrize(
    ("reporter", "culprit"),
    [
        ("indirect > 0", r"`set calls` in counted \(model\.nlogox?:\d+\)"),
        ("cull", "`die` in cull"),
        ("remember", "`table:put`"),
        ('runresult "cull"', "`runresult`"),
        ("first map stored [1] > 0", "stored anonymous procedure"),
        ("empty? n-values 2 stored", "stored anonymous procedure"),
        ("first map fetched [1] > 0", "stored anonymous procedure"),
        ("table:length table:group-items [1] stored > 0", "stored anonymous procedure"),
        ("call-stored", "stored anonymous procedure"),
        ("file-read = 1", "`file-read`"),
    ],
)
def test_what_could_change_the_world_is_refused_by_name(herd, reporter, culprit):
    for use in (herd.break_if, herd.watch, herd.evaluate, lambda text: herd.run(until=text)):
        with pytest.raises(BadInput, match=f"{culprit}.* do print"):
            use(reporter)
    assert herd.evaluate("(list calls count sheep)") == [0, 4]


@pytest.mark.parametrize(
    ("reporter", "value"),
    [
        ("total sheep", 14),
        ("map [[a b] -> a + b] [1] [2]", [3]),
        ("map first [[1 2]]", [1]),
        ("n-values count wolves [i -> i]", [0]),
        ("reduce + [1 2]", 3),
        ("table:length tab", 0),
        ('"set calls die"', "set calls die"),
    ],
)
def test_what_only_reads_is_allowed(herd, reporter, value):
    assert herd.evaluate(reporter) == value
