"""Reading the experiments in a model or a setup file, as NetLogo 5, 6 and 7 save them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from nldebug.errors import BadInput
from nldebug.experiments.behaviorspace.runs import is_netlogo
from nldebug.experiments.design import Design, ValueSets
from nldebug.experiments.sweeps import stepped
from nldebug.inputs import read_text
from nldebug.netlogo.files import read_model
from nldebug.netlogo.files.constants import read_constants
from nldebug.netlogo.files.nlogo import EXPERIMENTS, split_sections
from nldebug.netlogo.files.nlogox import text_of
from nldebug.netlogo.language.lexer import end_of, folded, words

_VALUE_SETS = ("enumeratedValueSet", "steppedValueSet")
_PARTS = frozenset(
    """preExperiment setup go postRun final postExperiment timeLimit exitCondition metric metrics
    runMetricsCondition constants subExperiment subExperiments""".split()
).union(_VALUE_SETS)


def are_possible(model: str) -> bool:
    """Whether this kind of model can have saved experiments."""
    return is_netlogo(model)


def require_possible(model: str, advice: str = "") -> None:
    if not are_possible(model):
        raise BadInput(f"Saved experiments are for NetLogo models.{advice}")


def in_model(path: Path) -> list[Element]:
    if read_model(path).is_xml:
        return _parsed(path, read_text(path)).findall("experiments/experiment")
    sections = split_sections(read_text(path))
    if not sections[EXPERIMENTS].strip():
        return []
    above = sum(section.count("\n") for section in sections[:EXPERIMENTS])
    return _parsed(path, sections[EXPERIMENTS], above).findall("experiment")


def in_setup_file(path: Path) -> list[Element]:
    if found := list(_parsed(path, read_text(path)).iter("experiment")):
        return found
    raise BadInput(f"{path} is not a setup file: it holds no <experiment>.")


def names(saved: Iterable[Element]) -> list[str]:
    return [each.get("name", "") for each in saved]


def choose(model: Path, name: str | None, setup_file: Path | None) -> Design:
    """With no name: a setup file's first experiment, or a model's only one."""
    path = setup_file or model
    saved = in_setup_file(setup_file) if setup_file else in_model(model)
    known = names(saved)
    if name in known or (name is None and (setup_file or len(saved) == 1)):
        chosen = saved[0 if name is None else known.index(name)]
        try:
            return _design(chosen)
        except BadInput as error:
            raise BadInput(f'{path}, experiment "{chosen.get("name", "")}": {error}') from None
    if not saved:
        raise BadInput(
            f"{path} has no saved experiments. Give a --setup-file, or describe the runs with "
            "--steps, --report, --vary and --repetitions."
        )
    problem = "has several experiments" if name is None else f'has no experiment named "{name}"'
    listed = "".join(f'\n  --experiment "{each}"' for each in known)
    raise BadInput(f"{path} {problem}. Choose one:{listed}")


def _parsed(path: Path, text: str, lines_above: int = 0) -> Element:
    if re.search(r"<!DOCTYPE[^>]*\[", text):
        raise BadInput(f"{path} declares its own XML entities, which NetLogo never writes.")
    document = text.lstrip()
    try:
        return fromstring(document)
    except ParseError as error:
        line = lines_above + text.count("\n", 0, len(text) - len(document)) + error.position[0]
        raise BadInput(
            f"{path}:{line}: the experiments are not well-formed XML ({ErrorString(error.code)})."
        ) from None


def _design(saved: Element) -> Design:
    for part in saved:
        if part.tag not in _PARTS:
            raise BadInput(f"<{part.tag}> is no part of an experiment.")

    def code(tag: str) -> str:
        text = text_of(saved.find(tag)).strip()
        return text if words(text) else ""

    limit = saved.find("timeLimit")
    steps = saved.get("timeLimit", "0")
    if limit is not None:
        steps = limit.get("steps", limit.get("ticks", ""))
    older = _flag(saved, "runMetricsEveryTick", True)
    metrics = [_without_comment(text_of(each)) for each in saved.findall("metrics/metric")]
    metrics += [text_of(each) for each in saved.findall("metric")]
    return Design(
        saved_as=saved.get("name", ""),
        varied=_value_sets([*saved, *saved.iterfind("constants/*")]),
        subexperiments=[_value_sets(each) for each in saved.iter("subExperiment")],
        repetitions=_whole("repetitions", saved.get("repetitions", "1")),
        sequential=_flag(saved, "sequentialRunOrder", True),
        setup=code("setup"),
        go=code("go"),
        before_experiment=code("preExperiment"),
        after_run=code("postRun") or code("final"),
        after_experiment=code("postExperiment"),
        steps=_whole("timeLimit", steps) or None,
        until=code("exitCondition") or None,
        metrics=[metric for metric in metrics if words(metric)],
        every_step=_flag(saved, "runMetricsEveryStep", older),
        metric_condition=code("runMetricsCondition") or None,
        updates_plots=False,
    )


def _without_comment(metric: str) -> str:
    found = words(metric)
    return metric[: end_of(found[-1], metric)].strip() if found else ""


def _flag(saved: Element, name: str, usual: bool) -> bool:
    text = saved.get(name, str(usual)).strip().lower()
    if text not in ("true", "false"):
        raise BadInput(f'{name} must be true or false, not "{text}".')
    return text == "true"


def _whole(name: str, text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise BadInput(f'{name} must be a whole number from 0 up, not "{text}".')
    return int(text)


def _value_sets(elements: Iterable[Element]) -> ValueSets:
    sets: dict[str, Sequence[Any]] = {}
    for element in elements:
        if element.tag in _VALUE_SETS:
            if not (name := element.get("variable", "").strip()):
                raise BadInput(f"<{element.tag}> names no variable.")
            if folded(name) in map(folded, sets):
                raise BadInput(f"{name} has two sets of values.")
            if element.tag == "steppedValueSet":
                sets[name] = stepped(*(element.get(key, "") for key in ("first", "step", "last")))
            else:
                sets[name] = [_constant(name, each.get("value", "")) for each in element]
    return sets


def _constant(name: str, text: str) -> Any:
    if text.strip().lower() == "nobody":
        return None
    try:
        (value,) = read_constants(text)
    except ValueError:
        raise BadInput(
            f"the value `{text[:80]}` of {name} is not a NetLogo constant. A string needs quotes, "
            "written &quot; in the file."
        ) from None
    return value
