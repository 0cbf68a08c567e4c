"""The fuzzer's readers answer damaged samples with nldebug's own errors, and nothing else."""

import re

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from fuzz.readers import GROUPS
from nldebug import NldebugError

PIECE = re.compile(rb"[\w.?:-]+|\s+|.", re.DOTALL)
AWKWARD = [
    b"",
    b"\xff",
    b"\0",
    "\ufeff".encode(),
    b"9" * 30,
    *b'-1 1e999 nan " [ ] ( ) < {'.split(),
]


def is_read(group, data, folder):
    try:
        group.read(data, folder)
    except NldebugError:
        return False
    return True


@pytest.mark.parametrize("name", GROUPS)
def test_damaged_input_is_read_or_refused(name, tmp_path):
    group = GROUPS[name]
    samples = sorted(group.samples(tmp_path), key=len)
    words = [*AWKWARD, *sorted(group.words())[:: len(AWKWARD)]]
    outcomes = set()

    @seed(1)
    @settings(max_examples=100, deadline=None, database=None, suppress_health_check=HealthCheck)
    @given(st.sampled_from(samples), st.randoms(use_true_random=False))
    def read_damaged(sample, chance):
        pieces = PIECE.findall(sample)
        for _ in range(chance.randint(1, 3)):
            replacement = chance.choice(chance.choice([words, pieces]))
            pieces[chance.randrange(len(pieces))] = replacement
        outcomes.add(is_read(group, b"".join(pieces), tmp_path))

    read_damaged()
    assert outcomes == {True, False}
