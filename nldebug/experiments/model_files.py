"""The files that an experiment's model consists of, as far as their names can be seen."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.experiments.messages import ExperimentSpec
from nldebug.inputs import files_in

MOST_VALUES_SEARCHED = 10**4


def inputs_of(spec: ExperimentSpec, extra: Iterable[Path] = ()) -> tuple[list[Path], set[Path]]:
    """The code, the model's own file first, and the data files that are known by name."""
    design = spec.design
    values = [*spec.launch.settings.values()]
    for part in design.parts():
        for varied in part.values():
            values += islice(varied, MOST_VALUES_SEARCHED)
    texts = [each for each in values if isinstance(each, str)]
    commands = filter(None, (design.setup, design.go, design.before_experiment, design.after_run))
    data = spec.formalism.data_files(spec.launch.model, texts, commands)
    for path in extra:
        if not path.exists():
            raise BadInput(f"Cannot send {path}: there is no such file or folder.")
        data.update(files_in(path))
    code = spec.formalism.code_files(spec.launch.model)
    return code, data.difference(code)
