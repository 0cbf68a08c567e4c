"""Replay files that commit 74be1e3 wrote on Python 3.11. See record.py."""

import json
import re
import shutil
from pathlib import Path

import pytest

import nldebug
from nldebug import Notice, RunFailed

FILES = Path(__file__).with_name("fixtures")
EXPECTED = json.loads((FILES / "expected.json").read_text())
FURTHER = 10
CHECKABLE = "annotated postponed growing counting drawing sets derived clock".split()


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def follow(name, events, **options):
    """Open a file, go back through it, and go on from its end."""
    step = EXPECTED[name]["step"]
    at_end, later = EXPECTED[name]["values"]
    with nldebug.replay(FILES / f"{name}.nlreplay", listener=events.append, **options) as session:
        (total,) = session.watched
        assert (session.step, session.evaluate(total)) == (step, at_end)
        session.goto(0)
        session.goto(step - 1)
        session.advance(1 + FURTHER)
        assert session.evaluate(total) == later
    assert not [text for text in notices(events) if "has changed" in text]


def edited(name, folder):
    """A copy of a file, beside a model that takes another course."""
    shutil.copytree(FILES, folder, dirs_exist_ok=True)
    file = folder / f"{name}.nlreplay"
    model = folder / json.loads(file.read_text())["launch"]["model"]
    model.write_text(re.sub(r"STRIDE \*", "2 * STRIDE *", model.read_text(), flags=re.IGNORECASE))
    return file


@pytest.mark.parametrize("name", CHECKABLE)
def test_a_devs_file_opens_checked_and_goes_on(name, events):
    follow(name, events)
    assert not [text for text in notices(events) if "cannot be checked" in text]


@pytest.mark.parametrize("name", [*CHECKABLE, "rewound"])
def test_a_changed_devs_model_is_caught(name, tmp_path, events):
    with pytest.raises(RunFailed, match=r"parts from the recorded run at step [12]") as caught:
        nldebug.replay(edited(name, tmp_path), listener=events.append)
    caught.value.session.close()


@pytest.mark.parametrize(("name", "words"), [("exotic", "holds a"), ("rewound", "holds a cycle")])
def test_a_digest_that_cannot_be_recomputed_is_admitted_once(name, words, events):
    follow(name, events)
    (doubt,) = [text for text in notices(events) if "cannot be checked" in text]
    assert words in doubt


@pytest.mark.parametrize("name", ["derived", "postponed", "growing"])
def test_an_old_run_can_be_saved_again(name, tmp_path, events):
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    with nldebug.replay(tmp_path / f"{name}.nlreplay", listener=events.append) as session:
        session.advance(FURTHER)
        session.save(tmp_path / "again.nlreplay")
    with nldebug.replay(tmp_path / "again.nlreplay", listener=events.append) as session:
        assert session.evaluate("model.total") == EXPECTED[name]["values"][1]


@pytest.mark.parametrize("recorded_on", ["builtin", "netlogo"])
def test_a_netlogo_file_opens_on_either_engine(recorded_on, engine, version, tmp_path, events):
    name = f"{recorded_on}{version[0]}"
    follow(name, events, engine=engine)
    with pytest.raises(RunFailed, match="parts from the recorded run") as caught:
        nldebug.replay(edited(name, tmp_path), engine=engine, listener=events.append)
    caught.value.session.close()
