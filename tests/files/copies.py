"""A file system that works on a copy of a folder, so that whatever misses it can be seen."""

import shutil
from pathlib import Path

from nldebug.api import load_target
from nldebug.debugger.file_system import FileSystem
from nldebug.debugger.target import Limit, TargetIO


class Bypassed(BaseException):
    """The model was about to reach the disk itself."""


class Copy(FileSystem):
    """Serves `folder` from a copy that is taken now."""

    def __init__(self, folder: Path, copy: Path):
        self.folder = folder
        self.copy = shutil.copytree(folder, copy)
        self.calls = []

    def _moved(self, call, path):
        if not path.is_relative_to(self.folder):
            return path
        self.calls.append((call, str(path.relative_to(self.folder))))
        return self.copy / path.relative_to(self.folder)

    def for_reading(self, path):
        return self._moved("read", path)

    def for_writing(self, path, mode):
        return self._moved(mode, path)

    def for_testing(self, path):
        return self._moved("test", path)

    def delete(self, path):
        super().delete(self._moved("delete", path))

    def make_directory(self, path):
        super().make_directory(self._moved("mkdir", path))

    def rename(self, source, target):
        super().rename(self._moved("rename", source), self._moved("rename", target))

    def list_directory(self, path):
        return super().list_directory(self._moved("list", path))

    def bypass(self, reason):
        raise Bypassed(reason)


def target_on(files, launch):
    return load_target(launch, TargetIO(lambda _: None, lambda _: None, files=files))


def take_steps(target, steps):
    advance = target.advance(Limit(60, steps), (), ())
    if advance.error:
        raise advance.error


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
