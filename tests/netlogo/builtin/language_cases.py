"""Reads and runs test cases written in the format of NetLogo's own language tests."""

import re
from dataclasses import dataclass, field, replace

from nldebug.errors import BadInput, ModelError
from nldebug.netlogo.builtin import BuiltinEngine
from nldebug.netlogo.files import read_model
from nldebug.netlogo.files.model import STANDARD_SHAPES, Pen, Plot
from tests.modelling import write_model

DECLARATION = re.compile(
    r"(to|to-report|extensions|globals|(\S+-link-)?breed|\S+-own|__includes)[\s\[]", re.IGNORECASE
)
ASKED = {
    "O": "{}",
    "T": "ask turtles [ {}\n]",
    "P": "ask patches [ {}\n]",
    "L": "ask links [ {}\n]",
}
FOLDED = "Runtime error: "


@dataclass
class Case:
    name: str
    lines: list[str] = field(default_factory=list)

    @property
    def applies(self):
        own_name = self.name.partition("::")[2]
        return not (own_name.endswith(("_3D", "_Headless")) or own_name.startswith("NoGenerator"))


def read_cases(path):
    text = re.sub(r"/\n\s+|\n\s+(?=end\n)", " ", path.read_text(encoding="utf-8"))
    cases = []
    for line in re.sub(r"\\\n *", "\\\\n", text).splitlines():
        if not line.strip() or line.strip().startswith("#"):
            continue
        if line[0].isspace():
            cases[-1].lines.append(line.strip())
        else:
            cases.append(Case(f"{path.parent.name}/{path.stem}::{line.strip().lstrip('*')}"))
    return cases


def open_engine(folder, code, printed):
    model = read_model(write_model(folder / "case.nlogo", code))
    pens = [Pen(f"pen{n}", 1.0, 0, -16777216, False, "", "") for n in (1, 2)]
    plots = [
        Plot(f"plot{n}", "", "", (0, 10), (0, 10), True, True, False, "", "", pens) for n in (1, 2)
    ]
    widgets = [*model.widgets, *plots]
    model = replace(model, widgets=widgets, turtle_shapes=STANDARD_SHAPES, link_shapes=["default"])
    return BuiltinEngine(model, printed.append)


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except ModelError as error:
        return f"ERROR {error.failure.message}"
    except BadInput as error:
        message = re.sub(r"^case.nlogo:\d+: ", "", str(error))
        if message.startswith(FOLDED):
            return f"ERROR {message.removeprefix(FOLDED)}"
        return f"COMPILER ERROR {message}"


def run_case(case, folder):
    """Asserts every line. Of a stack trace only the message counts: ours have another form."""
    code = "\n".join(filter(DECLARATION.match, case.lines))
    (folder / "tmp/ImportWorld").mkdir(parents=True, exist_ok=True)
    printed = []
    engine = outcome(open_engine, folder, code, printed)
    for line in (line for line in case.lines if not DECLARATION.match(line)):
        source, arrow, expected = line.rpartition(" => ")
        source, expected = (source, expected.strip()) if arrow else (line, None)
        if source.startswith("COMPILE>"):
            assert engine == source.removeprefix("COMPILE> "), line
            continue
        assert not isinstance(engine, str), engine
        if expected and expected.startswith("STACKTRACE "):
            expected = "ERROR " + expected.removeprefix("STACKTRACE ").partition("\\n")[0]
        if source[:2] in ("O>", "T>", "P>", "L>"):
            got = outcome(engine.run, ASKED[source[0]].format(source[2:]))
        else:
            got = outcome(engine.run, f"write ( {source}\n)") or printed[-1][1:]
        assert got == expected, f"{source}: got {got}, expected {expected}"
