import os
import re
import threading
from types import SimpleNamespace

import pytest

from nldebug.dap.server import serve
from tests.dap.client import PATIENCE, Client
from tests.modelling import slider

HERD = """
    __includes ["lib.nls"]
    globals [total many]
    breed [cows cow]
    cows-own [energy max-energy]
    to setup
      create-ordered-cows 3 [ set energy 10 * who set max-energy 99 ]
      set many range 250
      reset-ticks ; <start>
    end
    to go
      let pair (list 1 cow 2) ; <first>
      foreach sort cows [ one -> ; <each>
        ask one [
          eat portion ; <call>
        ]
      ]
      ; <comment>
      EXTRA ; <extra>
      tick ; <tick>
    end
"""
LIBRARY = "to eat [amount]\n  set energy energy + amount ; <eat>\n  rt 1 ; <turn>\nend\n"


@pytest.fixture
def connect(monkeypatch, tmp_path):
    """An adapter in this process, which saves starting Java each time."""
    monkeypatch.chdir(tmp_path)
    ends = []

    def connect_(**abilities):
        requests, responses = os.pipe(), os.pipe()

        def run():
            with os.fdopen(requests[0], "rb") as incoming, os.fdopen(responses[1], "wb") as out:
                serve(incoming, out)

        client = Client(os.fdopen(requests[1], "wb"), os.fdopen(responses[0], "rb"))
        client.server = threading.Thread(target=run, daemon=True)
        client.server.start()
        ends.append(client)
        client.capabilities = client.ask("initialize", adapterID="nldebug", **abilities)
        client.event("initialized")
        return client

    yield connect_
    for client in ends:
        client.to_adapter.close()
        client.server.join(PATIENCE)
        assert not client.server.is_alive()
        assert "nldebug failed" not in str(client.log)


@pytest.fixture
def herd(model, tmp_path, engine, version):
    """Writes the model. Its lines are known by the marks in their comments."""

    def write(extra="set total total + 1"):
        library = tmp_path / "lib.nls"
        library.write_text(LIBRARY)
        path = model(HERD.replace("EXTRA", extra), slider("portion", 2), name="my herd é")
        lines = {
            mark: number
            for file in (path, library)
            for number, text in enumerate(file.read_text("utf-8").split("\n"), 1)
            for mark in re.findall(r"; <([a-z]+)>", text)
        }
        launch = {"model": str(path), "seed": 1, "engine": engine, "netlogo": version}
        return SimpleNamespace(path=path, library=library, lines=lines, launch=launch)

    return write


@pytest.fixture
def launched(connect, herd):
    def launch(extra="set total total + 1", abilities=None, **configuration):
        client, files = connect(**abilities or {}), herd(extra)
        client.ask("launch", **files.launch | configuration)
        marks = {line: mark for mark, line in files.lines.items()}

        def where():
            top = client.stack()[0]
            return f"{top['name']} {marks.get(top['line'])}"

        def at(mark, **fields):
            return {"line": files.lines[mark], **fields}

        client.files, client.where, client.at = files, where, at
        return client

    return launch
