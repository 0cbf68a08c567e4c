"""The parts of the docs that are made from the code. Run this module to bring them up to date."""

import re
from pathlib import Path

from sismic.model import CompoundState, OrthogonalState

from nldebug.debugger.statecharts import FOLDER, load_chart
from nldebug.prompt.dispatch import GROUPS

DOCS = Path(__file__).parents[2] / "docs"
MARKED = re.compile(r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)")


def commands():
    lines = ["| Command | Also | What it does |", "|---|---|---|"]
    for command in (command for group in GROUPS for command in group.commands):
        aliases = " ".join(f"`{alias}`" for alias in command.aliases)
        lines.append(f"| `{command.usage}` | {aliases} | {command.summary} |")
    return lines


def diagram(chart):
    def key(name):
        return re.sub(r"\W", "_", name)

    def state(name, pad):
        it, children = chart.state_for(name), chart.children_for(name)
        if not children:
            yield f'{pad}state "{name}" as {key(name)}'
            return
        yield f'{pad}state "{name}" as {key(name)} {{'
        if isinstance(it, CompoundState) and it.initial:
            yield f"{pad}  [*] --> {key(it.initial)}"
        for index, child in enumerate(children):
            if index and isinstance(it, OrthogonalState):
                yield f"{pad}  --"
            yield from state(child, pad + "  ")
        yield f"{pad}}}"

    yield from ["```mermaid", "stateDiagram-v2", *state(chart.root, "  ")]
    for move in chart.transitions:
        guard = f"[{move.guard}]" if move.guard else ""
        label = " ".join(filter(None, [move.event, guard])).replace(":", " ")
        arrow = f"  {key(move.source)} --> {key(move.target or move.source)}"
        yield arrow + (f": {label}" if label else "")
    yield "```"


def statecharts():
    lines = []
    for path in sorted(FOLDER.glob("*.yaml")):
        chart = load_chart(path.stem)
        lines += [f"## {path.name}", "", (chart.description or "").strip(), "", *diagram(chart), ""]
    return lines


def up_to_date(text):
    parts = {"commands": commands, "statecharts": statecharts}
    return MARKED.sub(lambda m: m[1] + "\n".join(parts[m[2]]()) + "\n" + m[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(up_to_date(page.read_text("utf-8")), "utf-8")
