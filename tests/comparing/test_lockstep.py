import json
import shlex
from html.parser import HTMLParser

import pytest

import nldebug
from tests.modelling import slider

CODE = """
    breed [ants ant] ants-own [energy friends] globals [note]
    to setup clear-all create-ants 4 [ set friends other ants ] reset-ticks end
    to go
      ask ants [ fd random-float 1 set energy energy + 0.1 ]
      tick
      if ticks = 3 [ BUG ]
      if ticks = 6 [ stop ]
    end
"""


@pytest.fixture
def version_with(model):
    return lambda bug, name="b": model(CODE.replace("BUG", bug), slider("rate", 1), name=name)


@pytest.fixture
def compare(command, version_with):
    def run(bug, *words):
        a, b = version_with("", "a"), version_with(bug)
        return command("compare", a, b, "--engine", "builtin", "--seed", 1, "--json", *words)

    return run


def test_a_model_agrees_with_itself_on_the_two_engines(version_with, real_netlogo, version):
    path = version_with("ask ant 0 [ create-links-with other ants hatch 1 ] ask ant 1 [ die ]")
    real = {"model": path, "engine": "netlogo", "netlogo": version}
    result = nldebug.compare(real, {"model": path, "engine": "builtin"})
    assert str(result) == "Same: the worlds agree exactly through step 6."
    assert [about.engine for about in result.abouts] == ["netlogo", "builtin"]


def test_patches_keep_their_names_in_a_world_that_moves(model):
    code = "to setup end to go resize-world 0 max-pxcor + 1 0 1 ask patch max-pxcor 0 [ BUG ] end"
    a = model(code.replace("BUG", ""), name="a", radius=1)
    b = model(code.replace("BUG", "if pxcor = 5 [ set pcolor 3 ]"), name="b", radius=1)
    found = nldebug.compare(a, b, engine="builtin", steps=9).first_difference
    assert (found.step, found.entity, found.b) == (4, "patch 5 0", 3)


def test_the_first_difference_and_the_commands_that_open_it(compare, command):
    done = compare("ask ant 2 [ set energy 7 ]")
    result = json.loads(done.out)
    first = {"step": 3, "entity": "ant 2", "variable": "energy", "a": 0.1 + 0.1 + 0.1, "b": 7}
    assert (done.status, result["verdict"], result["first_difference"]) == (1, "different", first)
    for side, line in result["commands"].items():
        assert line in done.err
        opened = command(*shlex.split(line)[1:], stdin="print [energy] of ant 2")
        assert opened.out.splitlines()[-1] == str(first[side])


@pytest.mark.parametrize(
    ("bug", "expected"),
    [
        ("ask patch 1 2 [ set pcolor red ]", ["patch 1 2", "pcolor", 0, 15]),
        ("ask ant 0 [ create-link-with ant 1 ]", ["link 0 1", "exists", False, True]),
        ("set note false", ["observer", "note", 0, False]),
        ("stop", ["observer", "finished", False, True]),
    ],
)
def test_kinds_of_difference(bug, expected, compare):
    assert list(json.loads(compare(bug).out)["first_difference"].values()) == [3, *expected]


def test_tolerance_and_ignoring(compare):
    bug = "foreach sort ants [ one -> ask one [ set energy energy + 1e-9 set color red ] ]"
    done = compare(bug, "--tolerance", 1e-8, "--ignore", "Color")
    assert (done.status, json.loads(done.out)["first_difference"]) == (0, None)
    done = compare(bug, "--tolerance", 1e-10, "--ignore", "color")
    assert json.loads(done.out)["differences"] == 4


def test_a_side_that_fails_is_not_the_same(compare):
    done = compare("set note 1 / note")
    result = json.loads(done.out)
    assert (done.status, result["verdict"]) == (1, "failed")
    assert [(each["side"], each["step"]) for each in result["failures"]] == [("b", 3)]


def test_netlogo_against_devs_through_a_mapping(version_with, tmp_path, command):
    (tmp_path / "clock.py").write_text(
        "from pypdevs.DEVS import AtomicDEVS\n"
        "class Clock(AtomicDEVS):\n"
        "    def __init__(self, period): super().__init__('c'); self.state, self.p = 0, period\n"
        "    def timeAdvance(self): return self.p\n"
        "    def intTransition(self): return self.state + 1\n"
    )
    (tmp_path / "pair.toml").write_text(
        f'\ufeffmode = "lockstep"\nsteps = 6\n[a]\nmodel = "{version_with("").name}"\n'
        'engine = "builtin"\n[b]\nmodel = "clock.py"\ntime_per_tick = 0.1\n'
        "settings = { period = 0.05 }\n[observables]\n"
        'energy = { a = "[energy] of ant 0", b = "model.state / 20", tolerance = 1e-9 }\n',
        newline="\r\n",
    )
    assert command("compare", tmp_path / "pair.toml").status == 0
    done = command("compare", tmp_path / "pair.toml", "--set-b", "period=0.045", "--json")
    result = json.loads(done.out)
    assert list(result["first_difference"].values()) == [5, None, "energy", 0.5, 0.55]
    assert result["commands"]["b"].endswith("--steps 11")


def test_the_report_is_self_contained_and_text_stays_text(compare, tmp_path):
    compare('set note "<script>alert(1)</script>"', "--html", tmp_path / "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text("utf-8"))
    assert '"<script>alert(1)</script>"' in texts
    assert not {"script", "link"} & {tag for tag, _ in tags}
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert sources
    assert all(source.startswith("data:image/svg+xml") for source in sources)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = ", "is not valid TOML"),
        ("step = 3", "There is no key step. Did you mean steps?"),
        ('steps = "3"', "steps must be a whole number"),
        ("tolerance = nan", "tolerance must be from 0 up"),
        ("[b]\ntime_per_tick = 0", "b.time_per_tick must be above 0"),
        ('[observables]\nx = { a = "1" }', "observables.x must be"),
        ('mode = "distribution"', "Say what to compare"),
        ("steps = 10\nevery = 3", "must be a multiple"),
        ('mode = "distribution"\nsteps = 10000000\nobservables.x = "1"', "the limit is"),
        ('observables.x = { a = "1", b = "nonsense" }', "B: `nonsense`: Nothing named"),
    ],
)
def test_bad_mappings(text, message, compare, tmp_path):
    (tmp_path / "map.toml").write_text(text)
    done = compare("", "--map", tmp_path / "map.toml")
    assert done.status == 2
    assert message in json.loads(done.out)["error"]
