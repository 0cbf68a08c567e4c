from pathlib import Path

import pytest

from tests.files.copies import Copy


@pytest.fixture
def copied(tmp_path, tmp_path_factory):
    """Gives a file system that serves a copy of the test's folder as it is then."""
    return lambda: Copy(tmp_path, tmp_path_factory.mktemp("copy") / "folder")


@pytest.fixture
def full_disk(tmp_path):
    """`full.txt` takes no text."""
    if not Path("/dev/full").exists():
        pytest.skip("this system has no /dev/full")
    (tmp_path / "full.txt").symlink_to("/dev/full")
