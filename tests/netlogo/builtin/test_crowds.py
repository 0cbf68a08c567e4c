"""Large groups of agents are kept in other ways than small ones, which no model may notice."""

import pytest

CODE = """globals [ stored ] directed-link-breed [ roads road ] undirected-link-breed [ bonds bond ]
to setup clear-all end to go end
to-report order-of [ agents ] random-seed 3 report [ (word self) ] of agents end"""


@pytest.fixture
def session(model, opened):
    return opened(model(CODE))


def order(session, agents):
    return session.evaluate(f"order-of {agents}", allow_effects=True)


def listed(session, whos):
    return order(session, f"turtle-set map turtle {whos}".replace(",", ""))


@pytest.mark.parametrize("staying", [290, 100, 20])
def test_a_crowded_patch_keeps_the_order_of_arrival(session, staying):
    session.do(
        f"""crt 300 ask turtles with [ who >= {staying} ] [ ifelse who < 295 [ fd 2 ] [ die ] ]
        ask turtle 5 [ fd 2 home hatch 1 ]"""
    )
    expected = [*range(5), *range(6, staying), 5, 300]
    assert order(session, "turtles-on patch 0 0") == listed(session, expected)
    assert session.evaluate("[ count turtles-here ] of patch 0 0") == len(expected)


@pytest.mark.parametrize("staying", [290, 20])
def test_a_hub_keeps_the_order_of_its_links(session, staying):
    session.do(
        f"""crt 300 ask turtle 0 [ foreach (range 299 0 -1) [ n -> create-road-to turtle n ] ]
        ask links with [ [ who ] of end2 > {staying} ] [ die ]
        ask turtle 0 [ create-bond-with turtle 299 create-road-from turtle 298 ]"""
    )
    expected = [*range(staying, 0, -1), 299]
    assert order(session, "[ out-link-neighbors ] of turtle 0") == listed(session, expected)
    ways = "[ t -> list out-link-neighbor? t in-link-neighbor? t ] map turtle [ 1 297 298 299 ]"
    assert session.evaluate(f"[ map {ways} ] of turtle 0") == [
        [True, False],
        [False, False],
        [False, True],
        [True, True],
    ]


def test_a_stored_set_notices_each_death(session):
    session.do("crt 200 set stored turtles with [ who > 0 ]")
    facts = "(list count stored member? turtle 0 stored count turtles with [ member? self stored ])"
    for change, count in ("", 199), ("ask turtle 7 [ die ]", 198), ("clear-turtles crt 9", 0):
        session.do(f"{change} crt 1")
        assert session.evaluate(facts) == [count, False, count]


def test_new_links_take_their_place_among_the_old(session):
    session.do("crt 9")
    for first, second in (4, 5), (1, 8), (6, 7), (1, 2):
        session.do(f"ask turtle {first} [ create-road-to turtle {second} ] ask links [ ]")
    assert order(session, "links") == order(session, "link-set sort links")


def test_going_back_restores_a_crowd_and_the_dead_of_a_stored_set(builtin):
    setup = "crt 300 set stored turtles with [ true ] reset-ticks"
    go = "ask n-of 9 turtles-on patch 0 0 [ fd 2 ] ask one-of stored [ die ] tick"
    session = builtin(CODE, setup=setup, go=go)
    state = "list count stored [ who ] of turtles-on patch 0 0"
    states = [(session.run(1), session.evaluate(state))[1] for _ in range(6)]
    for step in 4, 2, 5:
        session.goto(step)
        assert session.evaluate(state) == states[step - 1]
