"""A model's files, as they travel to a cluster's workers."""

import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.inputs import LARGEST_FILE, model_file

MOST_BYTES = 8 * LARGEST_FILE


@dataclass(frozen=True)
class FileBundle:
    """Files by their paths below the root of the user's disk, so that relative paths still hold."""

    contents: Mapping[str, bytes] = field(repr=False)
    root: str
    model: str
    working_folder: str
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def unpack(self) -> tempfile.TemporaryDirectory[str]:
        """The files go below `disk`, beside empty folders `copies` and `staging`."""
        folder = tempfile.TemporaryDirectory(prefix="nldebug-")
        disk = Path(folder.name, "disk")
        for each in (disk / self.working_folder, disk.with_name("copies")):
            each.mkdir(parents=True)
        for name, content in self.contents.items():
            (disk / name).parent.mkdir(parents=True, exist_ok=True)
            (disk / name).write_bytes(content)
        return folder


def pack(model: str, files: Mapping[Path, Path]) -> FileBundle:
    """Each file is read from the place that it maps to."""
    root = Path(Path.cwd().anchor)

    def below_root(path: Path) -> str:
        place = path.parent.resolve() / path.name
        if not place.is_relative_to(root):
            raise BadInput(f"For a cluster, {path} must be on the drive of the working folder.")
        return place.relative_to(root).as_posix()

    try:
        if sum(place.stat().st_size for place in files.values()) > MOST_BYTES:
            raise BadInput(f"The model's files are more than the limit of {MOST_BYTES >> 20} MB.")
        contents = {below_root(path): place.read_bytes() for path, place in files.items()}
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None
    file = model_file(model)
    name = model.rpartition(file.name)[2]
    return FileBundle(contents, root.as_posix(), below_root(file) + name, below_root(Path.cwd()))
