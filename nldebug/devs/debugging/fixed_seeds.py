"""Finding the lines at which a model gives a generator a seed of its own."""

import ast
import random
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from traceback import walk_stack
from types import CodeType
from typing import Any

from numpy import random as numpy_random

from nldebug.devs.debugging import entropy
from nldebug.devs.kernel.simulator import RandomGenerator
from nldebug.devs.loading.imports import is_models_frame
from nldebug.errors import place_of

_GENERATORS = (
    random.Random,
    numpy_random.RandomState,
    numpy_random.BitGenerator,
    numpy_random.SeedSequence,
    RandomGenerator,
)
_FUNCTIONS = (
    random.Random.setstate,
    numpy_random.RandomState.seed,
    numpy_random.RandomState.set_state,
    numpy_random.default_rng,
    numpy_random.seed,
    numpy_random.set_state,
)
_WORDS = re.compile(
    rb"[Ss]eed|Random|rng|set_?state|random_state|PCG64|MT19937|Philox|SFC64|sys\.path"
)
_TOOL = 4
"""One of the numbers that `sys.monitoring` has not reserved for a kind of tool."""


def may_fix_seed(model: Path) -> bool:
    """Whether the file, or a module beside it that it imports, has a word for seeding."""
    if (model.parent / "__init__.py").exists():
        return True  # It can import from anywhere in its package.
    files = [model]
    for file in files:
        try:
            source = file.read_bytes()
            tree = ast.parse(source)
        except OSError, SyntaxError, ValueError:
            continue  # If the model needs it, its runs will say so.
        if _WORDS.search(source):
            return True
        files += [each for each in _imported(tree, model.parent) if each not in files]
    return False


@contextmanager
def watching() -> Iterator[dict[str, str]]:
    """Gives the name of each call that seeds a generator within the block, by its place."""
    calls: dict[str, str] = {}
    thread = threading.get_ident()

    def on_call(code: CodeType, offset: int, called: Any, first_argument: Any) -> Any:
        caller = sys._getframe(1)
        if code is random.Random.seed.__code__:  # From outside, a method's first argument is self.
            name = "seed"
            given = caller.f_locals["a"]
        elif _seeds(called):
            name = called.__name__
            given = first_argument
        else:
            return sys.monitoring.DISABLE
        has_seed = given is not None and given is not sys.monitoring.MISSING
        if has_seed and threading.get_ident() == thread and entropy.requester(caller):
            for frame, line in walk_stack(caller):
                if is_models_frame(frame):
                    calls.setdefault(place_of(frame.f_code.co_filename, line), name)
                    break
        return None

    sys.monitoring.use_tool_id(_TOOL, "nldebug")
    try:
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.CALL, on_call)
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.CALL)
        sys.monitoring.restart_events()
        yield calls
    finally:
        sys.monitoring.free_tool_id(_TOOL)


def _seeds(called: Any) -> bool:
    if isinstance(called, type):
        return issubclass(called, _GENERATORS) and not issubclass(called, random.SystemRandom)
    return any(called is each for each in _FUNCTIONS)


def _imported(tree: ast.AST, folder: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        for name in names:
            spec = PathFinder.find_spec(name.partition(".")[0], [str(folder)])
            if spec and spec.submodule_search_locations is not None:
                yield from (folder / spec.name).rglob("*.py")
            elif spec and spec.origin:
                yield Path(spec.origin)
