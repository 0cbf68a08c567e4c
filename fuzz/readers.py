"""The readers under test, in groups. None of them runs what it reads."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nldebug.comparing import mapping
from nldebug.dap.wire import frames
from nldebug.debugger.history import replay_file
from nldebug.debugger.repeating import Scheduled
from nldebug.debugger.target import RawValue
from nldebug.devs.esiml import building, document  # noqa: F401 (instrumented only if imported here)
from nldebug.devs.esiml.loader import EsimlFile
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments import sweeps
from nldebug.experiments.behaviorspace import saved
from nldebug.experiments.design import Design
from nldebug.netlogo.builtin import BuiltinEngine
from nldebug.netlogo.builtin.catalog import primitive_words
from nldebug.netlogo.builtin.compiler import probed_program  # noqa: F401
from nldebug.netlogo.builtin.extensions import csv  # noqa: F401
from nldebug.netlogo.builtin.runtime import importing  # noqa: F401
from nldebug.netlogo.files import nlogo, nlogox, read_model, shapes  # noqa: F401
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language import outline
from nldebug.netlogo.language.purity import Purity
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import written
from nldebug.netlogo.target import buttons, settings
from nldebug.prompt.dispatch import commands, execute
from nldebug.prompt.shell import Shell
from tests import modelling

ROOT = Path(__file__).parents[1]
PRIMITIVES = [word.encode() for word in primitive_words([], 7)]
MODELS = sorted(ROOT.glob("nlogo_models/*.nlogo"))
WIDGETS = (
    modelling.slider("speed", 1),
    modelling.switch("wrap?", True),
    modelling.chooser("mode", "calm", 2),
    modelling.text_input("title", "none"),
    modelling.button("setup"),
    modelling.button("go", forever=True),
    modelling.monitor("count turtles"),
    modelling.plot("Herd", "size", "plot count turtles"),
)
DECLARATIONS = """extensions [csv table array matrix] globals [g] breed [cows cow] cows-own [milk]
directed-link-breed [roads road] patches-own [grass]
"""
STATEMENTS = [
    "let x map [ [a] -> a * (- 2) ] [1 2] foreach x [ n -> set g n ] (foreach x x [ [a b] -> ])",
    'create-cows 2 [ set milk random 3 hatch 1 [ create-road-to myself ] ] run "fd 1"',
    "ask cows with [ milk > 1 and not hidden? ] [ (ifelse g = 1 [ stop ] g = 2 [ die ] [ fd 1 ]) ]",
    "set g reduce + sort-by < n-values 3 [ 1 ]",
    "carefully [ error (word 1 2) ] [ show error-message ] let [ a b ] [ 1 2 ]",
    "while [ any? cows ] [ repeat 2 [ loop [ every 1 [ diffuse grass 0.5 ] ] ] ]",
    "set g table:make table:put g 1 [ milk ] of max-one-of cows in-radius 2 [ who ]",
    "ask-concurrent cows [ go ]",
]
OLD_STATEMENTS = [
    "set g reduce [ ?1 + ?2 ] map [ ? * 2 ] [ 1 2 ] foreach g [ foreach ? [ show ? ] ]",
    "let t task [ fd ? ] set g task + show is-reporter-task? g show (runresult g 1 2)",
]
EXPERIMENTS = """<experiments><experiment name="a" repetitions="2" runMetricsEveryStep="true">
<setup>setup</setup><go>go</go><timeLimit steps="3"/><metric>count turtles</metric>
<enumeratedValueSet variable="mode"><value value="&quot;calm&quot;"/><value value="[1 [2]]"/>
</enumeratedValueSet><subExperiment>
<steppedValueSet variable="speed" first="0" step="0.5" last="2"/>
</subExperiment></experiment></experiments>"""


class Group(NamedTuple):
    read: Callable[[bytes, Path], None]
    """Takes the input, and a folder to write it to."""
    samples: Callable[[Path], Iterable[bytes]]
    words: Callable[[], Iterable[bytes]] = list


@cache
def _blank(scratch: Path, suffix: str = ".nlogo") -> ModelFile:
    return read_model(modelling.write_model(scratch / f"blank{suffix}", DECLARATIONS, radius=1))


def _engine(model: ModelFile) -> BuiltinEngine:
    return BuiltinEngine(model, lambda text: None)


def _file(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path


def read_code(data: bytes, scratch: Path) -> None:
    """The first character is the version of NetLogo. With no `end`, the rest is go's body."""
    version, code = data[:1], data[1:].decode(errors="replace")
    code = code if "end" in code else _model_with(code)
    (source := Source.starting_at("fuzzed.nlogo", code)).check()
    found = outline.Outline([source])
    outline.extensions(code)
    for body in found.procedures.values():
        outline.names_in_scope(body, len(code) // 2)
        outline.in_other_agents_block(body, len(code) // 2)
    model = _blank(scratch, ".nlogox" if version == b"7" else ".nlogo")
    engine = _engine(replace(model, code=source, version=(5, 3) if version == b"5" else (6, 4)))
    purity = Purity(found, engine.declarations, engine.is_reporter)
    for name in found.procedures:
        with suppress(NldebugError):
            purity.require_pure(name)
    if len(code) % 4 == 0:
        engine.probes()


def _model_with(body: str) -> str:
    return f"{DECLARATIONS}to go {body}\nend to-report f [ x ] report f (x - 1) end"


def code_samples(scratch: Path) -> Iterable[bytes]:
    for version, bodies in (6, STATEMENTS), (7, STATEMENTS), (5, OLD_STATEMENTS):
        for body in bodies:
            yield f"{version} {body}".encode()
        yield f"{version} {_model_with(bodies[0])}".encode()
    for path in MODELS:
        yield b"6" + read_model(path).code.text.encode()


def read_file(data: bytes, scratch: Path) -> None:
    if data.startswith(b"<exp"):
        path = _file(scratch / "setup.xml", data)
        return _plan(saved.choose(path, None, path))
    path = _file(scratch / ("fuzzed.nlogox" if data.startswith(b"<") else "fuzzed.nlogo"), data)
    model = read_model(path)
    shapes.read_shapes(model)
    shapes.read_link_shapes(model)
    for find in buttons.find_setup, buttons.find_go:
        with suppress(NldebugError):
            find(model.buttons, outline.Outline([model.code]))
    view = model.view
    # A large world is slow by right.
    if not 10**4 < (view.max_pxcor - view.min_pxcor) * (view.max_pycor - view.min_pycor) < 10**8:
        with suppress(NldebugError):
            engine = _engine(model)
            for control in model.controls:
                written(control.value)
                settings.read_value(control.name.lower(), RawValue("1"), model.controls, engine)
    return _plan(saved.choose(path, None, None))


def _plan(design: Design) -> None:
    design.check()
    written(list(next(design.runs(1)).settings.values()))


def file_samples(scratch: Path) -> Iterable[bytes]:
    yield EXPERIMENTS.encode()
    for name in "sample.nlogo", "sample.nlogox":
        code = "to setup end to go end"
        path = modelling.write_model(
            scratch / name, code, *WIDGETS, experiments=EXPERIMENTS, radius=1
        )
        yield path.read_bytes()
    yield from (path.read_bytes() for path in MODELS)


def read_esiml(data: bytes, scratch: Path) -> None:
    EsimlFile(str(_file(scratch / "fuzzed.esiml", data)))


def esiml_samples(scratch: Path) -> Iterable[bytes]:
    yield (ROOT / "examples/lorenz.esiml").read_bytes()
    manual = (ROOT / "docs/esiml.md").read_bytes()
    yield from re.findall(rb"(?s)<ESimL.*?</ESimL>", manual)


def esiml_words() -> Iterable[bytes]:
    for tag, (required, optional, _) in document._SCHEMA.items():
        attributes = " ".join(f'{name}="a"' for name in required.split())
        yield f"<{tag} {attributes}/>".encode()
        for name in (required + " " + optional).split():
            yield from (f'{name}="{value}"'.encode() for value in ("a", "1", "This.a"))


@cache
def _with_widgets(scratch: Path) -> tuple[ModelFile, BuiltinEngine]:
    path = modelling.write_model(scratch / "widgets.nlogo", DECLARATIONS, *WIDGETS, radius=1)
    return (model := read_model(path)), _engine(model)


def _data_file(code: str) -> Callable[[bytes, Path], None]:
    def read(data: bytes, scratch: Path) -> None:
        _file(scratch / "data", data)
        engine = _engine(_with_widgets(scratch)[0])
        engine.run(code)
        written(engine.observe("g"))

    return read


def _setting(data: bytes, scratch: Path) -> None:
    model, engine = _with_widgets(scratch)
    for name in "g", "mode", "speed":
        written(settings.read_value(name, RawValue(_argument(data)), model.controls, engine))


def _sweep(data: bytes, scratch: Path) -> None:
    values = sweeps.read_values(_argument(data))
    sweeps.shown(values[-1])
    _plan(Design(seeds=values, repetitions=len(values)))


def _argument(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


class _NoSession:
    """Refuses every request, so that a command ends once its line is read."""

    timeout_option = None
    time_limit = nullcontext

    def __getattr__(self, name: str) -> Any:
        if name in ("status", "launch", "about", "breakpoints", "journal", "last_stop", "step"):
            self._refuse()
        return self._refuse

    def _refuse(self, *_: object, **__: object) -> None:
        raise BadInput


def _prompt(data: bytes, scratch: Path) -> None:
    execute(Shell(_NoSession(), len, len), data.decode(errors="replace"))


SMALL: dict[bytes, Callable[[bytes, Path], object]] = {
    b"w": _data_file('import-world "data" set g map [t -> [list xcor color] of t] sort turtles'),
    b"c": _data_file('set g csv:from-file "data"'),
    b"f": _data_file('file-open "data" while [ not file-at-end? ] [ set g file-read ]'),
    b"s": _setting,
    b"v": _sweep,
    b"p": _prompt,
    b"a": lambda data, scratch: str(Scheduled.read(_argument(data))),
    b"r": lambda data, scratch: replay_file.read(_file(scratch / "run.nlreplay", data)).launch(
        None
    ),
    b"t": lambda data, scratch: mapping.plan_from(
        mapping.read_mapping(_file(scratch / "a.toml", data))
    ),
    b"d": lambda data, scratch: list(frames(io.BytesIO(data))),
}


def read_small(data: bytes, scratch: Path) -> None:
    """The first character chooses the reader."""
    SMALL.get(data[:1], _setting)(data[1:].removeprefix(b" "), scratch)


def small_samples(scratch: Path) -> Iterable[bytes]:
    engine = _engine(_with_widgets(scratch)[0])
    engine.run(
        "create-cows 2 [ create-roads-to other cows ] reset-ticks set g (list cow 0 cows links "
        "patch 0 0 road 0 1 turtle-set cow 1 table:from-list [[1 2]] array:from-list [1] "
        'matrix:from-row-list [[1]]) export-world "world.csv"'
    )
    yield b"w " + re.sub(rb'(?s)"RANDOM STATE".*?\n\n', b"", (scratch / "world.csv").read_bytes())
    yield b'c 1,"a ""b""",true\r\n-2.5e3,,x\n'
    for reader in b"f ", b"s ":
        yield (
            reader + b'[1 "a\\n" [true nobody] (red) {cow 0} {patches [0 0]} {{table: 0: [[1 2]]}}]'
        )
    yield from (b"s 2.5", b"v 1..10", b"v 0..1:0.25", b'v 1,"a,b",[1,2],true')
    yield b'a 3@1.5 in {"index": 2} frame 0: try do stop'
    for command in commands():
        yield from (f"p {command.name} {rest}".encode() for rest in ("1", "go if x = 1", "a.nls:3"))
    yield b"r " + (ROOT / "tests/netlogo/fixtures/flock.nlreplay").read_bytes()
    yield from (b"t " + path.read_bytes() for path in ROOT.glob("examples/*.toml"))
    yield b"d Content-Length: 2\r\nContent-Type: a\r\n\r\n{}Content-Length: 0\r\n\r\n"


GROUPS = {
    "code": Group(read_code, code_samples, lambda: PRIMITIVES),
    "files": Group(read_file, file_samples),
    "esiml": Group(read_esiml, esiml_samples, esiml_words),
    "small": Group(read_small, small_samples, lambda: (key.encode() for key in mapping._KEYS)),
}
