"""Real BehaviorSpace, to hold our results against.

Run as a module, it takes a NetLogo's folder of jars and a JSON list of command lines, and gives
each to BehaviorSpace in one Java.
"""

import copy
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from nldebug.experiments.behaviorspace import saved

ROOT = Path(__file__).parents[2]
CORPUS = ROOT.parent / "shared/corpus/models"
LAYOUTS = ("table", "spreadsheet", "stats", "lists")
OFF_THE_NETWORK = ["-Dnetlogo.libraries.disabled=true", "-Djava.awt.headless=true"]
DATE_LINE = 3


def java_options(installation):
    extensions = f"-Dnetlogo.extensions.dir={installation.extensions}"
    return [*OFF_THE_NETWORK, "-Dfile.encoding=UTF-8", extensions]


def behaviorspace(installation, command_lines):
    start = {
        "java": str(installation.usable_javas()[0].library),
        "jar": str(installation.jar),
        "options": java_options(installation),
        "lines": [[*map(str, words), "--threads", "1"] for words in command_lines],
    }
    subprocess.run(
        [sys.executable, __file__],
        input=json.dumps(start),
        text=True,
        check=True,
        stdout=subprocess.DEVNULL,
    )


def outputs(stem, layouts=LAYOUTS):
    return [word for layout in layouts for word in (f"--{layout}", f"{stem}-{layout}.csv")]


def lines(stem, layout):
    found = Path(f"{stem}-{layout}.csv").read_text("utf-8").splitlines()
    return found[:DATE_LINE] + found[DATE_LINE + 1 :]


def shortened(model, folder, steps, repetitions):
    """A setup file for each experiment in the model: short, seeded, and without its waiting."""
    for number, original in enumerate(saved.in_model(model)):
        experiment = copy.deepcopy(original)
        experiment.set("repetitions", str(min(int(original.get("repetitions")), repetitions)))
        setup = experiment.find("setup")
        setup.text = f"random-seed 100 + behaviorspace-run-number\n{setup.text}"
        for after in experiment.iter("postRun"):
            after.text = re.sub(r"wait [.\d]+", "wait 0", after.text)
        if model.suffix == ".nlogox":
            experiment.set("timeLimit", str(steps))
        elif (limit := experiment.find("timeLimit")) is not None:
            limit.set("steps", str(steps))
        else:
            place = list(experiment).index(experiment.find("metric"))
            experiment.insert(place, Element("timeLimit", steps=str(steps)))
        experiments = Element("experiments")
        experiments.append(experiment)
        path = folder / f"{model.stem} {model.suffix[1:]} {number}.xml"
        path.write_text(tostring(experiments, "unicode"), "utf-8")
        yield experiment.get("name"), path


def experiment_xml(suffix, name="trial", *, steps=0, metrics=(), values=(), parts=(), **options):
    """One experiment in either format. `parts` are subexperiments; a tuple is first, step, last."""

    def add_sets(parent, sets):
        for variable, given in dict(sets).items():
            if isinstance(given, tuple):
                span = dict(zip(("first", "step", "last"), map(str, given), strict=True))
                SubElement(parent, "steppedValueSet", span, variable=variable)
            else:
                listed = SubElement(parent, "enumeratedValueSet", variable=variable)
                for value in given:
                    SubElement(listed, "value", value=str(value))

    def within(tag):
        return SubElement(root, tag) if is_7 else root

    def add_code(*tags):
        for tag in tags:
            if tag in options:
                SubElement(root, tag).text = options.pop(tag)

    is_7 = suffix == ".nlogox"
    usual = {"repetitions": 1, "sequentialRunOrder": True, "runMetricsEveryStep": True}
    options = {"setup": "setup", "go": "go"} | usual | options
    root = Element("experiment", name=name)
    add_code("preExperiment", "setup", "go", "postRun", "postExperiment")
    if is_7:
        root.set("timeLimit", str(steps))
    elif steps:
        SubElement(root, "timeLimit", steps=str(steps))
    add_code("exitCondition")
    holder = within("metrics")
    for metric in metrics:
        SubElement(holder, "metric").text = metric
    add_code("runMetricsCondition")
    add_sets(within("constants"), values)
    holder = within("subExperiments")
    for part in parts:
        add_sets(SubElement(holder, "subExperiment"), part)
    root.attrib |= {key: str(value).lower() for key, value in options.items()}
    return tostring(root, "unicode")


def experiments_xml(*experiments):
    return f"<experiments>{''.join(experiments)}</experiments>"


if __name__ == "__main__":
    import os

    import jpype

    given = json.load(sys.stdin)
    jpype.startJVM(*given["options"], jvmpath=given["java"], classpath=[given["jar"]])
    for line in given["lines"]:
        # 6.4 fails over the spreadsheet of a run that measured nothing. The table is written.
        with suppress(jpype.JException):
            jpype.JClass("org.nlogo.headless.Main").main(line)
    os._exit(0)
