import re

import pytest

from tests.netlogo.marked import LIBRARY, WORLD


@pytest.fixture
def world(model, opened, tmp_path):
    def open_(body, **options):
        (tmp_path / "lib.nls").write_text(LIBRARY)
        session = opened(model(WORLD.replace("BODY", body.strip("\n"))), **options)
        session.places = {
            mark: f"{listing.name}:{line}"
            for listing in session.listings()
            for line, text in listing.lines.items()
            for mark in re.findall(r"<([a-z]+)>", text)
        }
        return session

    return open_
