"""`nldebug dap` as an editor starts it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nldebug.dap.configuration import Configuration
from tests.dap.client import PATIENCE, Client, Refused, framed

ROOT = Path(__file__).parents[2]
MARKET = ROOT / "nlogo_models/market.nlogo"
MODULES = ROOT / "node_modules"
NOISY = """
import os, subprocess, sys
from pypdevs.DEVS import AtomicDEVS

class Noisy(AtomicDEVS):
    def __init__(self):
        super().__init__("noisy")
        self.state = 0
        os.write(1, b"raw\\n")
        print("python", file=sys.__stdout__, flush=True)
        subprocess.run([sys.executable, "-c", "print('child')"])
        print("read", repr(sys.stdin.read()))

    def timeAdvance(self):
        while True:
            pass
"""


@pytest.fixture
def adapter(process):
    child = process("-m", "nldebug", "dap")
    editor = Client(child.stdin.buffer, child.stdout.buffer)
    editor.child = child
    return editor


def test_with_microsofts_client(engine):
    if not (shutil.which("node") and (MODULES / "@vscode/debugadapter-testsupport").exists()):
        pytest.skip("needs node and @vscode/debugadapter-testsupport, from `npm install`")
    launch = json.dumps({"model": str(MARKET), "seed": 1, "engine": engine})
    done = subprocess.run(
        ["node", Path(__file__).with_name("hunt.js"), sys.executable, launch],
        env=os.environ | {"NODE_PATH": str(MODULES)},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "found\n", done.stderr


def test_nothing_but_the_protocol_uses_its_streams(adapter, tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    adapter.ask("launch", model="noisy.py:Noisy", cwd=str(tmp_path))
    adapter.ask("configurationDone")
    adapter.wait_for_output("''")
    adapter.to_adapter.close()
    with pytest.raises(EOFError):
        adapter.event("never")
    assert (adapter.child.wait(PATIENCE), adapter.child.stderr.read()) == (
        0,
        "raw\npython\nchild\n",
    )


def test_the_input_may_end_while_netlogo_is_starting(adapter, real_netlogo):
    adapter.send("launch", model=str(MARKET), engine="netlogo")
    adapter.write(b'Content-Length: 99\r\n\r\n{"cut')
    adapter.to_adapter.close()
    assert (adapter.child.wait(PATIENCE), adapter.child.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("typed", "message"),
    [(b"help\n", "use `nldebug debug`"), (b"Content-Length: 9999999999\r\n\r\n", "16 MB")],
)
def test_input_that_is_not_the_protocol(adapter, typed, message):
    adapter.write(typed)
    assert adapter.child.wait(PATIENCE) == 2
    assert message in adapter.child.stderr.read()


def test_bad_requests_are_refused_and_the_next_one_is_answered(connect):
    editor = connect()
    editor.write(framed(b"{not json") + framed(b"[]"))
    editor.wait_for_output("no request")
    market = {"model": str(MARKET), "engine": "builtin"}
    for command, arguments, message in [
        ("attach", {}, "no request `attach`"),
        ("next", {}, "No model is open"),
        ("variables", {}, "`variablesReference`: Field required"),
        ("launch", {}, "needs a `model`"),
        ("launch", {"program": "absent.nlogo"}, "absent.nlogo"),
        ("launch", {"model": "notes.txt"}, "is not a model"),
        ("launch", {"replay": "absent.json"}, "absent.json"),
        ("launch", market | {"cwd": "absent"}, "`cwd`: absent"),
        ("launch", market | {"seed": "one"}, "`seed`: .* integer"),
        ("launch", market | {"engine": "fast"}, "`engine`: .*'builtin'"),
        ("launch", market | {"noDebug": True, "settings": {"fea": 1}}, "Did you mean fee"),
        ("launch", market | {"noDebug": True, "assertions": ["fea > 1"], "sead": 1}, "FEA"),
    ]:
        with pytest.raises(Refused, match=message):
            editor.ask(command, valid=False, **arguments)
    assert "Did you mean `seed`" in editor.printed("stderr")
    editor.ask("launch", **market, noDebug=True, settings=[], netlogo=6)
    with pytest.raises(Refused, match="open already"):
        editor.ask("launch", **market)
    editor.ask("terminate")
    editor.event("terminated")


def test_the_vs_code_extension_and_the_docs_describe_every_launch_option():
    folder = ROOT / "editors/vscode"
    contributes = json.loads((folder / "package.json").read_text("utf-8"))["contributes"]
    (debugger,) = contributes["debuggers"]
    described = debugger["configurationAttributes"]["launch"]["properties"]
    taken = {field.alias or name for name, field in Configuration.model_fields.items()}
    assert set(described) == taken - {"noDebug"}
    page = (ROOT / "docs/editors.md").read_text("utf-8")
    assert [name for name in described if f"`{name}`" not in page] == []
    for file in (contributes["languages"][0]["configuration"], contributes["grammars"][0]["path"]):
        assert json.loads((folder / file).read_text("utf-8"))
