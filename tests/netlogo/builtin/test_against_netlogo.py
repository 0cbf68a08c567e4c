"""The same code on both engines must give the same values, errors, world and random state."""

import math
import os
import random
import re
import struct

import pytest

import nldebug
from nldebug.errors import NldebugError
from tests.modelling import write_model
from tests.netlogo.builtin.programs import DECLARATIONS, program

PROGRAMS = range(int(os.environ.get("NLDEBUG_PROGRAMS", "25")))


@pytest.fixture(scope="module")
def sessions(real_netlogo, version, suffix, tmp_path_factory):
    path = write_model(tmp_path_factory.mktemp("both") / f"both{suffix}", DECLARATIONS)
    with (
        nldebug.open(path, seed=1, engine="netlogo", netlogo_version=version) as real,
        nldebug.open(path, seed=1, engine="builtin") as ours,
    ):
        yield real, ours


def complaint(session, code):
    try:
        session.do(code)
    except NldebugError as error:
        return str(error)
    return None


def state(session):
    return session.evaluate("(list __random-state log-book)", allow_effects=True)


def world(session, folder):
    session.export_world(folder / "world.csv")
    text = (folder / "world.csv").read_text(encoding="utf-8")
    end = re.search('"(DRAWING|PLOTS)"', text).start()
    return text[text.index('"RANDOM STATE"') : end].strip().splitlines()


@pytest.mark.parametrize("seed", PROGRAMS)
def test_a_generated_program_gives_the_same_run(sessions, version, seed, tmp_path):
    real, ours = sessions
    for code in program(seed, version):
        assert complaint(ours, code) == complaint(real, code), code
        assert state(ours) == state(real), code
    assert world(ours, tmp_path) == world(real, tmp_path)


def any_double(draw):
    number = struct.unpack("d", draw.randbytes(8))[0]
    return number if math.isfinite(number) else 0.0


@pytest.mark.parametrize(
    ("reporter", "sample"),
    [
        ("(list sin x cos x tan x)", lambda draw: draw.uniform(-800, 800)),
        ("(list sin x cos x)", lambda draw: draw.randrange(-9000, 9000) * 45),
        ("(list sin x cos x)", lambda draw: draw.uniform(0, 1e13)),
        ("(list asin x acos x atan x 0.3 atan -0.7 x)", lambda draw: draw.uniform(-1, 1)),
        ("(list ln x exp x (x ^ 3.3) (1.0001 ^ x) (x ^ -7))", lambda draw: draw.uniform(0, 30)),
        ("(list precision x 2 precision x -1)", lambda draw: draw.randrange(-99999, 99999) / 1000),
        ("x", any_double),
        ("x", lambda draw: 2.0 ** draw.randrange(-1074, 1023)),
        ("x", lambda draw: float(f"{draw.randrange(1, 999)}e{draw.randrange(13, 26)}")),
    ],
)
def test_arithmetic_and_its_printing_agree_to_the_last_bit(sessions, reporter, sample):
    draw = random.Random(0)
    inputs = [float(sample(draw)) for _ in range(600)]
    code = f"map [ x -> (word {reporter}) ] [ {' '.join(map(repr, inputs))} ]"
    real, ours = (dict(zip(inputs, each.evaluate(code), strict=True)) for each in sessions)
    assert ours == real
