"""Going on from an interrupted attempt, if it is of the same version."""

import hashlib
from dataclasses import replace

from nldebug.errors import BadInput
from nldebug.experiments.isolation.committed import CommittedFiles
from nldebug.experiments.messages import ExperimentSpec
from nldebug.experiments.store import Store


def resumed(
    spec: ExperimentSpec, store: Store, committed: CommittedFiles, *, seed_is_given: bool
) -> ExperimentSpec:
    """The spec, with the seed of the kept runs. Raises BadInput if they are of another version."""
    if not seed_is_given:
        spec = replace(spec, launch=replace(spec.launch, seed=store.fact("seed")))
    if changed := committed.changed_input():
        raise _refusal(store, f"an unfinished experiment, and {changed} has changed since")
    require_same(store, "model, design or seed", **identity(spec))
    return spec


def require_same(store: Store, what: str, **facts: object) -> None:
    if any(store.fact(name) != value for name, value in facts.items()):
        raise _refusal(store, f"an unfinished experiment with another {what}")


def identity(spec: ExperimentSpec) -> dict[str, object]:
    """All that decides the runs, but for the data and the engine. Progress files hold these."""
    launch = spec.launch
    digest = hashlib.sha256(repr((launch.model, launch.settings, launch.classic)).encode())
    digest.update(repr(spec.design).encode())
    for path in spec.formalism.code_files(launch.model):
        digest.update(path.read_bytes() if path.is_file() else b"")
    return {"fingerprint": digest.hexdigest(), "seed": launch.seed, "reseed": launch.reseed or None}


def _refusal(store: Store, what: str) -> BadInput:
    runs = len(store) + store.waiting_count()
    return BadInput(f"{store.path} holds {runs:,} runs of {what}. Give --restart to discard them.")
