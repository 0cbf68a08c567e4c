"""Replay files: a run's launch and journal as JSON, to be opened again by anyone with the model."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nldebug import hashing
from nldebug.debugger import saved_values
from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.capabilities import RunsPython, SupportsLazyFiles, SupportsReplay
from nldebug.debugger.history.journal import Entry
from nldebug.debugger.history.timeline import Timeline
from nldebug.debugger.target import Check, Launch, RawValue, Trial
from nldebug.errors import BadInput
from nldebug.inputs import read_bytes
from nldebug.outputs import replacing

FORMAT = "nldebug replay"
VERSION = 1
LARGEST_FILE = 256 * 2**20
MOST_DIGESTS = 256
_VALUE_AT = {"modify": 2, "inject": 1}
"""Which argument of an entry is a value."""


@dataclass(frozen=True)
class Recording:
    """The content of a replay file."""

    path: Path
    content: Mapping[str, Any]

    @property
    def engine(self) -> str:
        return str(self.content["engine"])

    @property
    def versions(self) -> Mapping[str, str]:
        return dict(self.content["versions"])

    @property
    def watches(self) -> Sequence[str]:
        return list(self.content["watches"])

    @property
    def writes(self) -> str | None:
        """The effects that the recorded run was seen to have."""
        return self.content.get("writes")

    def launch(self, model: str | None) -> Launch:
        """The model is looked for where it lay beside the file, then as it was named."""
        saved = self.content["launch"]
        if model is None:
            beside = os.path.normpath(self.path.parent / saved["beside"])
            model = beside + saved["name"] if Path(beside).is_file() else saved["model"]
        return Launch(
            model=str(model),
            seed=saved["seed"],
            settings={name: _value(value) for name, value in saved["settings"].items()},
            setup=saved["setup"],
            go=saved["go"],
            classic=saved["classic"],
            parallel=saved.get("parallel", False),
            asks_for_mode=False,
            late_settings=saved.get("late_settings", True),
            plain_sum=saved.get("plain_sum", True),
            reseed=saved.get("reseed", False),
            trial=saved["trial"] and Trial(**saved["trial"]),
        )

    def changed_files(self, target: SupportsReplay) -> list[str]:
        then = self.content["files"]
        if isinstance(target, SupportsLazyFiles):
            folder = next(iter(target.files())).parent
            target.expect([Path(os.path.normpath(folder / name)) for name in list(then)[1:]])
        now = _files(target)
        # The model's own file may have been renamed on its way here.
        then = dict(zip([next(iter(now)), *list(then)[1:]], then.values(), strict=True))
        return sorted(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))

    def load_into(self, timeline: Timeline, breakpoints: Breakpoints) -> None:
        entries = [_with_value(Entry(**saved), _value) for saved in self.content["journal"]]
        digests = {int(step): digest for step, digest in self.content["digests"].items()}
        timeline.load(entries, self.content["answers"], digests)
        if isinstance(timeline.target, RunsPython):
            timeline.divergence_hint = _difference(self.content.get("python"))
        for saved in self.content["breakpoints"]:
            breakpoints.restore(Check(**saved["check"]), saved["state"])
        breakpoints.revalidate()


def write(
    path: Path, launch: Launch, timeline: Timeline, breakpoints: Breakpoints, watches: Sequence[str]
) -> None:
    target = _replayable(timeline)
    entries = timeline.journal.entries[: timeline.journal.cursor]
    present = timeline.present()
    if halt := next((entry for entry in entries if entry.kind == "halt"), None):
        # Where a halt fell cannot be repeated, so the file ends just before it.
        entries = entries[: entries.index(halt)]
        present = Entry("present", (None,), halt.step)
    steps = sorted(step for step in timeline.digests.by_step if step <= present.step)
    model = next(iter(target.files()))
    content = {
        "format": FORMAT,
        "version": VERSION,
        "engine": timeline.target.about.engine,
        "versions": dict(timeline.target.about.versions),
        "files": _files(target),
        "launch": {
            "model": launch.model,
            "beside": _relative(model, path.absolute().parent),
            "name": launch.model.rpartition(model.name)[2],
            "seed": launch.seed,
            "settings": {name: _saved(value) for name, value in launch.settings.items()},
            "setup": launch.setup,
            "go": launch.go,
            "classic": launch.classic,
            "late_settings": launch.late_settings,
            "plain_sum": launch.plain_sum,
            "parallel": launch.parallel,
            "reseed": launch.reseed,
            "trial": launch.trial and asdict(launch.trial),
        },
        "journal": [vars(_with_value(entry, _saved)) for entry in [*entries, present]],
        "answers": timeline.journal.input_log.so_far(),
        "digests": {
            str(step): timeline.digests.by_step[step]
            for step in steps[:: len(steps) // MOST_DIGESTS + 1]
        },
        "breakpoints": [
            {
                "check": asdict(p.check),
                "state": {"enabled": p.enabled, "once": p.once, "skip": p.skip},
            }
            for p in breakpoints.all()
        ],
        "watches": list(watches),
        "writes": target.risks().writes,
        "python": _this_python(),
    }
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in _sealed(content).items())
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def read(path: Path) -> Recording:
    try:
        content = json.loads(read_bytes(path, LARGEST_FILE))
    except ValueError, RecursionError:
        raise BadInput(f"{path} is cut short, or is not a replay file.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadInput(f"{path} is not a replay file.")
    if content.get("version") != VERSION:
        raise BadInput(
            f"{path} has format version {content.get('version')!r}, and this nldebug reads up to "
            f"{VERSION}. Upgrade nldebug to open it."
        )
    if content != _sealed(content):
        raise BadInput(f"{path} has been edited or damaged since it was written.")
    return Recording(path, content)


def _this_python() -> dict[str, Any]:
    """What a model written in Python may depend on. The hash tells any two hash seeds apart."""
    return {
        "version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "hash_seed": hashing.seed() if hashing.is_fixed() else None,
        "hash": hash(FORMAT),
    }


def _difference(recorded: Mapping[str, Any] | None) -> str | None:
    """How the Python that recorded a run differs from this one, in case the replay parts."""
    cause = "If the model depends on the order of a set of strings, the cause is PYTHONHASHSEED"
    here = _this_python()
    if recorded is None:
        return f"{cause}, which this file does not record."
    if recorded["hash"] != here["hash"] and recorded["hash_seed"] is None:
        return f"{cause}, which was not set for the recorded run: set it, and record the run again."
    if recorded["hash"] != here["hash"]:
        return f"{cause}: start Python with PYTHONHASHSEED={recorded['hash_seed']}."
    if recorded["version"] != here["version"]:
        return f"It was recorded on Python {recorded['version']}, and this is {here['version']}."
    return None


def _sealed(content: Mapping[str, Any]) -> dict[str, Any]:
    """With a checksum that does not depend on how the file is laid out."""
    body = {key: value for key, value in content.items() if key != "checksum"}
    text = json.dumps(body, sort_keys=True)
    return body | {"checksum": hashlib.sha256(text.encode()).hexdigest()[:16]}


def _replayable(timeline: Timeline) -> SupportsReplay:
    if not isinstance(timeline.target, SupportsReplay):
        raise BadInput("This kind of model cannot be recorded.")
    return timeline.target


def _files(target: SupportsReplay) -> dict[str, str]:
    files = target.files()
    folder = next(iter(files)).parent
    return {_relative(path, folder): digest for path, digest in files.items()}


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.anchor == folder.anchor
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def _saved(value: Any) -> Any:
    return (
        {"typed": str(value)}
        if isinstance(value, RawValue)
        else {"value": saved_values.encode(value)}
    )


def _value(saved: Mapping[str, Any]) -> Any:
    return RawValue(saved["typed"]) if "typed" in saved else saved_values.decode(saved["value"])


def _with_value(entry: Entry, convert: Callable[[Any], Any]) -> Entry:
    arguments = [
        convert(argument) if index == _VALUE_AT.get(entry.kind) else argument
        for index, argument in enumerate(entry.arguments)
    ]
    return replace(entry, arguments=tuple(arguments))
