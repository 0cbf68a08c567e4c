from itertools import pairwise
from random import Random

import pytest

from nldebug.debugger.capabilities import Snapshot
from nldebug.debugger.history.checkpoints import (
    MOST_DIGESTS,
    MOST_SNAPSHOTS,
    Checkpoint,
    Checkpoints,
    Digests,
)


def saved(step, size):
    return Checkpoint(Snapshot(None, size), step, 0, {})


def used(states):
    return sum(each.snapshot.size for each in states.by_step.values())


def gaps(steps):
    return [later - earlier for earlier, later in pairwise(sorted(steps))]


@pytest.mark.parametrize("seed", range(3))
def test_snapshots_never_pass_the_budget_and_use_most_of_it(seed):
    chance, states, step = Random(seed), Checkpoints(100_000), 0
    for _ in range(3000):
        if chance.random() < 0.002:
            states.forget_after(step := chance.randint(0, step))
        step += chance.randint(1, 20)
        states.add(saved(step, chance.randint(100, 3000)))
        assert used(states) <= 100_000
        assert states.last_until(step).step == step
    for later in range(step + 1, step + 200):
        states.add(saved(later, 1000))
    assert used(states) > 75_000


def test_thinning_keeps_the_start_and_is_densest_near_the_present():
    states = Checkpoints(200)
    for step in range(0, 100_001, 10):
        states.add(saved(step, 1))
    spacing, even = gaps(states.by_step), 100_000 / 200
    assert states.last_until(0).step == 0
    assert max(spacing) < 4 * even
    assert max(spacing[-5:]) < even / 2


def test_small_snapshots_are_bounded_in_number():
    states = Checkpoints(2**40)
    for step in range(3 * MOST_SNAPSHOTS):
        states.add(saved(step, 1))
    assert MOST_SNAPSHOTS * 0.8 < len(states.by_step) <= MOST_SNAPSHOTS


def test_a_snapshot_larger_than_the_budget_costs_no_other_its_place():
    states = Checkpoints(100)
    for step in range(5):
        states.add(saved(step, 10))
    states.add(saved(5, 101))
    assert sorted(states.by_step) == [0, 1, 2, 3, 4]


def test_a_replays_snapshots_outlive_its_parting_only_as_far_as_it_was_checked():
    states = Checkpoints(100)
    for step in range(5):
        states.add(Checkpoint(Snapshot(None, 1), step, 0, {}, is_checked=step in (0, 4)))
    states.trust(0, 1)
    states.drop_unchecked()
    assert sorted(states.by_step) == [0, 1, 4]


def test_thinned_digests_still_cover_the_whole_run():
    digests, steps = Digests(), 20 * MOST_DIGESTS
    for step in range(steps):
        digests.add(step, "digest")
    assert len(digests.by_step) <= MOST_DIGESTS
    assert max(gaps(digests.by_step)) < steps / 100
