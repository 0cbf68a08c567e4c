"""Tests of shop.nlogo. Run `pytest` in this folder, or `pytest --model-seeds 1..200` to hunt."""

import pytest

NOBODY_IS_LOST = "arrived = served + count customers"


@pytest.mark.seeds(5)
def test_nobody_is_lost(open_model):
    # An assertion is checked after setup and after every step.
    shop = open_model("shop.nlogo", assertions=[NOBODY_IS_LOST, "all? customers [work-left > 0]"])
    shop.run(200)
    assert shop.evaluate("served") > 0


@pytest.mark.seeds(5)
@pytest.mark.parametrize("tills", [1, 3])
def test_the_queue_empties_after_closing(open_model, tills):
    shop = open_model("shop.nlogo", settings={"tills": tills})
    shop.run(50)
    shop.set("arrival-rate", 0)
    stop = shop.run(1000, until="not any? customers")
    assert stop.reason == "until"


def test_a_till_serves_one_customer_at_a_time(open_model):
    shop = open_model("shop.nlogo", settings={"tills": 2, "arrival-rate": 2})
    served = shop.record("served", steps=100)["served"]
    assert served.diff().max() <= 2
