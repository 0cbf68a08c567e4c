"""Repetitions that cannot differ are refused, and no others."""

from contextlib import closing

import pytest

import nldebug
from nldebug import BadInput
from nldebug.debugger.target import Launch
from nldebug.experiments.behaviorspace.runs import with_netlogo_variables
from nldebug.experiments.design import Design
from nldebug.experiments.messages import ExperimentSpec
from nldebug.experiments.run_executor import RunExecutor
from nldebug.experiments.seeding import refuse_identical_repetitions
from tests.modelling import slider, switch

WALK = """\
import random, numpy as np
from pypdevs.randomGenerator import RandomGenerator
{top}
from pypdevs.DEVS import AtomicDEVS
class Walk(AtomicDEVS):
    def __init__(self):
        super().__init__("walk")
        self.state = 0
    def timeAdvance(self): return 1
    def intTransition(self): return self.state + ({draw})
"""
NETLOGO = """
globals [total]
to setup
  clear-all reset-ticks
  {setup}
end
to go {go} set total total + random 100 tick end
to fix random-seed 7 end
"""


@pytest.fixture
def walk(tmp_path):
    def write(top, draw):
        (tmp_path / "helper.py").write_text("import random\nrandom.seed(3)")
        (tmp_path / "walk.py").write_text(WALK.format(top=top, draw=draw))
        return tmp_path / "walk.py"

    return write


def refusal(work):
    """As a worker finds it, but in this process, which saves starting one for each case."""
    with closing(RunExecutor()) as executor:
        try:
            refuse_identical_repetitions(work, lambda launch: executor.open(work, launch))
        except BadInput as error:
            return str(error)
    return None


def design(**changes):
    return Design(**{"repetitions": 3, "steps": 10} | changes)


@pytest.mark.parametrize(
    ("top", "draw", "blamed"),
    [
        ("random.seed(42)", "random.random()", "seed() at {}walk.py:3"),
        ("np.random.seed(seed=0)", "np.random.random()", "seed() at {}walk.py:3"),
        ("from random import seed as sow; sow(1)", "random.random()", "walk.py:3"),
        ("random.setstate(random.Random(1).getstate())", "random.random()", "walk.py:3"),
        ("rng = RandomGenerator(42)", "rng.random()", "RandomGenerator() at {}walk.py:3"),
        ("random.seed(1); spare = random.Random()", "spare and random.random()", "walk.py:3"),
        ("random.seed(1); a = [np.random.default_rng()]", "len(a) * random.random()", "walk.py:3"),
        ("rng = random.Random(1); a = np.random.RandomState()", "a and rng.random()", "walk.py:3"),
        ("import helper", "random.random()", "helper.py:2"),
        ("rng = random.Random(42)", "rng.random()", "Random() at {}walk.py:3"),
        ("rng = np.random.default_rng(42)", "rng.random()", "default_rng() at {}walk.py:3"),
        ("rng = np.random.RandomState(42)", "rng.random()", "RandomState() at {}walk.py:3"),
        ("rng = random.Random(); rng.seed(42)", "rng.random()", "walk.py:3"),
        ("drawn = list(np.random.default_rng(1).random(10))", "drawn.pop()", "walk.py:3"),
        (
            "random.seed(42); rng = np.random.default_rng(random.getrandbits(9))",
            "rng.random()",
            ":3",
        ),
    ],
)
def test_a_constant_seed_is_refused_with_its_line(walk, tmp_path, top, draw, blamed):
    path = str(walk(top, draw))
    assert blamed.format(path.removesuffix("walk.py")) in refusal(
        ExperimentSpec(Launch(path, 1), design())
    )


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("", "1"),
        ("", "random.random()"),
        ("SEED = None; random.seed(SEED); np.random.seed()", "1"),
        ("if __name__ == '__main__': random.seed(42)", "1"),
        ("rng = np.random.default_rng()", "rng.random()"),
        ("rng = random.Random(random.random())", "rng.random()"),
        ("random.seed(42)", "np.random.random()"),
        ("random.seed(42)", "random.seed() or random.random()"),
        ("random.seed(42)", "random.Random().random()"),
        ("random.seed(42)", "random.SystemRandom().random()"),
        ("layout = random.Random(42).random()", "random.random() < 1e-9 if self.state > 8 else 1"),
        ("random.seed(42)", "1 / 0"),
        ("random.seed(1); a = random.Random()", "a.random() < 1e-9 if self.state > 8 else 1"),
        ("random.seed(1); a = np.random.default_rng()", "a.spawn(1)[0].random() < 1e-9"),
    ],
)
def test_a_model_that_the_seed_may_change_or_that_fixes_none_is_not_refused(walk, top, draw):
    assert refusal(ExperimentSpec(Launch(str(walk(top, draw)), 2), design())) is None


@pytest.mark.parametrize(
    ("top", "draw", "helps"),
    [
        ("drawn = iter(np.random.default_rng(1).random(10).tolist())", "next(drawn)", False),
        ("random.seed(1); drawn = [random.random() for _ in range(10)]", "drawn.pop()", False),
        ("rng = np.random.default_rng(1)", "rng.random()", True),
        ("random.seed(1); spare = random.Random()", "spare and random.random()", True),
    ],
)
def test_reseed_is_advised_and_accepted_only_where_it_helps(walk, top, draw, helps):
    path = str(walk(top, draw))
    assert ("--reseed" in refusal(ExperimentSpec(Launch(path, 1), design()))) == helps
    reseeded = refusal(ExperimentSpec(Launch(path, 1, reseed=True), design()))
    assert reseeded is None if helps else "walk.py:3" in reseeded


def test_two_seeds_that_agree_by_chance_are_not_enough(walk):
    path = walk("coin = random.random() < 0.2; random.seed(42)", "coin")
    assert refusal(ExperimentSpec(Launch(str(path), 2), design(seeds=[2, 3, 1]))) is None


def test_only_repetitions_of_one_combination_are_refused(walk):
    launch = Launch(str(walk("SEED = None; random.seed(SEED)", "random.random()")), 1)
    assert (
        refusal(ExperimentSpec(launch, design(varied={"SEED": [1, 2, 3]}, repetitions=1))) is None
    )
    assert "with SEED=5 " in refusal(ExperimentSpec(launch, design(varied={"SEED": [None, 5]})))


def test_a_sweep_may_have_no_noise_at_one_end(walk):
    path = walk("NOISE = 0; layout = random.Random(42)", "NOISE and random.random()")
    assert refusal(ExperimentSpec(Launch(str(path), 1), design(varied={"NOISE": [0, 1]}))) is None


def test_an_endless_trial_is_left_to_the_runs_time_limit(walk):
    path = walk("random.seed(42)", "any(False for _ in iter(int, 1))")
    assert refusal(ExperimentSpec(Launch(str(path), 1), design(timeout=0.2))) is None


@pytest.fixture
def netlogo(model, engine, version):
    def judge(setup, go="", more="", **changes):
        code = NETLOGO.format(setup=setup, go=go) + more
        path = model(code, slider("own-seed", 1), switch("fixed?", False))
        launch = Launch(str(path), 1, engine=engine, netlogo_version=version)
        return path, refusal(with_netlogo_variables(ExperimentSpec(launch, design(**changes))))

    return judge


@pytest.mark.parametrize(
    ("setup", "go", "blamed"),
    [
        ("random-seed 42 create-turtles 5", "", "random-seed 42"),
        ("ifelse own-seed > 0 [ fix ] [ random-seed new-seed ]", "", "random-seed 7"),
        ('run "fix"', "", "random-seed 7"),
        ('run "random-seed 42"', "", "random-seed 42"),
        ("random-seed 42", "if ticks > 99 [ random-seed new-seed ]", "random-seed 42"),
    ],
)
def test_a_constant_seed_in_netlogo_is_refused(netlogo, line_of, setup, go, blamed):
    path, message = netlogo(setup, go)
    assert f"{path.name}:{line_of(path, blamed)}" in message
    assert "--reseed" in message


def test_an_imported_world_is_refused(netlogo, opened, line_of, tmp_path):
    path, _ = netlogo("create-turtles 3")
    opened(path).do('export-world "world.csv"')
    path, message = netlogo('import-world "world.csv"')
    assert "import-world at" in message
    assert f"{path.name}:{line_of(path, 'import-world')}" in message


@pytest.mark.parametrize(
    "case",
    [
        {"setup": "random-seed behaviorspace-run-number"},
        {"setup": "random-seed 42 create-turtles 5 random-seed new-seed"},
        {"setup": "with-local-randomness [ random-seed 42 create-turtles 5 ]"},
        {"setup": "create-turtles 5 random-seed 42"},
        {"setup": "if fixed? [ fix ]"},
        {"setup": "fix", "go": "if ticks = 5 [ random-seed new-seed ]"},
        {"setup": "fix", "go": "set total total + behaviorspace-run-number"},
        {"setup": "", "more": "to startup fix end"},
        {"setup": "random-seed own-seed", "varied": {"own-seed": [1, 2]}, "repetitions": 1},
    ],
    ids=str,
)
def test_netlogo_runs_that_can_differ_are_not_refused(netlogo, case):
    assert netlogo(**case)[1] is None


def test_every_way_in_refuses_until_reseed_is_given(command, walk):
    path = walk("random.seed(42); print('set up')", "random.random()")
    done = command("experiment", path, "--seeds", "1..3", "--steps", 3, "--report", "model.state")
    assert done.status == 2
    assert "walk.py:3" in done.err and "--reseed" in done.err
    assert "set up" not in done.out + done.err
    asked = "--distribution", "--steps", 3, "--report", "model.state"
    done = command("compare", path, path, *asked)
    assert done.status == 2 and "walk.py:3" in done.err
    options = {"seeds": [1, 2, 3], "steps": 3, "final": True, "reports": ["model.state"]}
    assert nldebug.experiment(path, reseed=True, **options)["model.state"].nunique() == 3


def test_reseed_seeds_netlogo_again_after_setup(opened, model, events):
    path = model(NETLOGO.format(setup="fix set total random 1000", go=""))
    sessions = [opened(path, seed=5, reseed=True)]
    assert not any("does not decide" in str(event) for event in events)
    sessions += [opened(path, setup="setup random-seed 5"), opened(path, seed=6, reseed=True)]
    assert len({session.evaluate("total") for session in sessions}) == 1
    for session in sessions:
        session.advance(5)
    first, same, other = (session.evaluate("total") for session in sessions)
    assert first == same != other
