"""The experiments saved in the corpus's models, beside real BehaviorSpace, on both engines."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import show
from nldebug.errors import BadInput
from nldebug.experiments.behaviorspace import saved
from nldebug.netlogo.jvm.installations import choose
from tests.experiments import oracle

STEPS, REPETITIONS = 12, 3


def check(version: str, folder: Path) -> None:
    try:
        installation = choose(None, version == "7", version)
    except BadInput:
        print(f"Skipped: NetLogo {version} is not installed.")
        return
    models = filter(saved.in_model, sorted((oracle.CORPUS / version).rglob("*.nlogo*")))
    cases = [
        (name, ["--setup-file", str(path)], str(model), path.with_suffix(""))
        for model in models
        for name, path in oracle.shortened(model, folder, STEPS, REPETITIONS)
    ]
    oracle.behaviorspace(
        installation,
        [["--model", model, *words, *oracle.outputs(stem)] for _, words, model, stem in cases],
    )
    for engine in ("netlogo", "builtin"):
        equal = dict.fromkeys(oracle.LAYOUTS, 0)
        for name, words, model, stem in cases:
            ours, options = f"{stem} {engine}", ["--engine", engine, "--netlogo", version]
            command = ["nldebug", "experiment", model, *words, *options, *oracle.outputs(ours)]
            subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
            for layout in oracle.LAYOUTS:
                theirs = oracle.lines(stem, layout)
                if oracle.lines(ours, layout) == theirs:
                    equal[layout] += 1
                else:
                    rows = max(len(theirs) - 6, 0)
                    print(f'  "{name}": the {layout} differs; BehaviorSpace wrote {rows} rows')
        for layout, count in equal.items():
            what = f"NetLogo {version}, --engine {engine}: equal {layout}"
            if layout == "table":
                show(what, f"{count} of {len(cases)}", "all", count == len(cases))
            else:
                print(f"{what:<58} {f'{count} of {len(cases)}':>14}")


def main() -> None:
    if not oracle.CORPUS.is_dir():
        print("Skipped: the reference corpus is not beside the repository.")
        return
    with tempfile.TemporaryDirectory() as folder:
        for version in sys.argv[1:] or ("6", "7"):
            check(version, Path(folder))


if __name__ == "__main__":
    main()
