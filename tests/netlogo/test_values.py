import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nldebug import Agent, AgentSet, BadInput, ModelError, Opaque
from tests.modelling import chooser

WORLD = """
    extensions [table array matrix]
    globals [it]
    breed [cats cat]
    breed [dogs dog]
    directed-link-breed [chases chase]
    turtles-own [age]
    cats-own [lives]
    patches-own [food]
    chases-own [speed]
    to setup
      create-cats 2 [ set lives 9 - who ]
      create-dogs 1 [ create-chase-to cat 1 [ set speed 2.5 ] ]
      create-turtles 1
    end
    to go end
"""
CAT_0, CAT_1 = Agent("turtle", "cat", (0,)), Agent("turtle", "cat", (1,))


@pytest.fixture
def world(model, opened):
    return opened(model(WORLD, chooser("mood", "calm", "wild")))


@pytest.mark.parametrize(
    ("reporter", "value"),
    [
        ("3", 3),
        ("1 / 4", 0.25),
        ("1e20", 1e20),
        ("true", True),
        ('"é🐑\\n"', "é🐑\n"),
        ("nobody", None),
        ("[]", []),
        ('(list 1 "a" [false] cat 0)', [1, "a", [False], CAT_0]),
        ("range 20", list(range(20))),
        ('lput "end" range 20', [*range(20), "end"]),
        ("n-values 20 [i -> (word i)]", [str(i) for i in range(20)]),
        ("n-values 21 [i -> item (i mod 3) (list cat 0 true nobody)]", [CAT_0, True, None] * 7),
        ('lput "true" n-values 20 [true]', [*[True] * 20, "true"]),
        ("lput [true] n-values 20 [true]", [*[True] * 20, [True]]),
        ("patch -1 2", Agent("patch", "patch", (-1, 2))),
        ("chase 2 1", Agent("link", "chase", (2, 1))),
        ("cats", AgentSet("turtle", (CAT_0, CAT_1), "cats")),
        ("cats with [who = 1]", AgentSet("turtle", (CAT_1,))),
        ("turtle-set (list cat 1 cat 0)", AgentSet("turtle", (CAT_0, CAT_1))),
        ("no-patches", AgentSet("patch", ())),
        ('table:from-list [["a" [1]] [[1 2] 3]]', {"a": [1], (1, 2): 3}),
        ("array:from-list [1 true]", [1, True]),
        ("matrix:from-row-list [[1 2] [3 4.5]]", [[1, 2], [3, 4.5]]),
        ("[x -> x]", Opaque("(anonymous reporter: [ x -> x ])")),
    ],
)
def test_every_value_becomes_a_python_value(world, reporter, value):
    found = world.evaluate(reporter)
    assert (found, type(found)) == (value, type(value))


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(-1e15, 1e15) | st.text(st.characters(codec="utf-8")),
    st.lists,
    max_leaves=8,
)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(value=VALUES)
def test_a_value_set_from_python_comes_back_the_same(world, value):
    world.set("it", value)
    assert world.evaluate("it") == value


def test_values_are_written_as_netlogo_writes_them(world):
    reporter = "(list 1e-4 0.1 123456789.5 true nobody cat 0 cats (cats with [true]) [[]])"
    assert world.format(world.evaluate(reporter)) == world.evaluate(f"(word {reporter})")


def test_agents_and_numpy_values_can_be_given_back(world):
    for reporter in ("cat 1", "chase 2 1", "patch 1 -2", "cats", "patches with [pxcor = 1]"):
        world.set("it", world.evaluate(reporter))
        assert world.evaluate(f"it = {reporter}")
    world.set("it", np.arange(3))
    assert world.evaluate("it") == [0, 1, 2]


def test_a_dead_agent_is_none(world):
    world.do("set it (list cat 0 (cats with [true])) ask cat 0 [ die ]")
    assert world.evaluate("it") == [None, AgentSet("turtle", (CAT_1,))]


def test_one_agent_with_its_connections(world):
    cat = world.inspect("cat 1")
    assert (cat.name, cat.variables["lives"], cat.variables["breed"]) == ("cat 1", 8, "cats")
    assert cat.connections == {"patch": ["patch 0 0"], "links": ["chase 2 1"]}
    assert "lives" not in world.inspect("dog 2").variables
    assert world.inspect("chase 2 1").variables["speed"] == 2.5
    assert world.inspect("patch 1 1").variables["food"] == 0


def test_an_agentset_is_a_data_frame(world):
    frame = world.table("turtles")
    assert frame.index.tolist() == ["cat 0", "cat 1", "dog 2", "turtle 3"]
    assert frame["lives"].fillna(-1).tolist() == [9, 8, -1, -1]
    assert world.table("patches").shape == (121, 6)
    assert world.table("links")["end2"].tolist() == [CAT_1]
    assert len(world.table("cats with [false]")) == 0


def test_what_is_not_an_agent_cannot_be_inspected(world):
    with pytest.raises(BadInput, match="`cat 70` is nobody"):
        world.inspect("cat 70")


def test_god_events_set_any_variable(world):
    world.set("lives", 1, of=CAT_0)
    world.set("food", 2, of="patches with [pxcor = 0]")
    world.assign("[speed] of chase 2 1 to speed * 2")
    world.assign("age of dogs 4")
    world.assign("it = 1 + 2")
    found = "(list [lives] of cat 0 sum [food] of patches [speed] of links [age] of dog 2 it)"
    assert world.evaluate(found) == [1, 22, [5], 4, 3]
    assert len(world.journal) == 5


def test_a_refused_god_event_changes_nothing(world):
    with pytest.raises(BadInput, match="no agent variable named"):
        world.set("age 1 die", 1, of="cats")
    with pytest.raises(BadInput, match="takes one of"):
        world.set("mood", "sad")
    with pytest.raises(BadInput, match="NONSENSE"):
        world.do("ask cats [ die ] nonsense")
    assert (world.evaluate("count cats"), world.journal) == (2, [])


def test_a_god_event_that_fails_part_way_is_still_in_the_journal(world):
    with pytest.raises(ModelError, match="oh"):
        world.do('ask cats [ die ] error "oh"')
    assert (world.evaluate("count cats"), len(world.journal)) == (0, 1)
