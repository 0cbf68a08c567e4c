"""The example pairs, shortened. `python -m benchmarks.comparing` runs them in full."""

import pytest

import nldebug
from tests.comparing.pairs import EXAMPLES, with_bug


@pytest.mark.parametrize(("name", "steps"), [("particles", 300), ("philosophers", 40)])
def test_a_pair_agrees_until_a_bug_is_planted(name, steps, tmp_path):
    options = {"steps": steps, "runs": 30, "margin": 1.3, "seed": 1, "engine": "builtin"}
    options |= {"mapping": EXAMPLES / f"{name}.toml", "threads": 1}
    assert nldebug.compare(**options).verdict == "same"
    assert nldebug.compare(b=with_bug(name, tmp_path), **options).verdict == "different"
