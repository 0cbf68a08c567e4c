"""The expected traces of PythonPDEVS's own suite. PYPDEVS_SOURCE names a checkout of it."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from nldebug.devs import Simulator
from nldebug.devs.loading.imports import Modules

SUITE = Path(os.environ.get("PYPDEVS_SOURCE", "")) / "test"
pytestmark = pytest.mark.skipif(
    not (SUITE / "expected").is_dir(), reason="PYPDEVS_SOURCE does not name PythonPDEVS's source"
)

MODELS = {
    "normal": "Chain_local(0.66)",
    "draw": "Chain_local(0.66)",
    "longtime": "Chain_local(0.66)",
    "stateStop": "Chain_local(0.66)",
    "confluent": "Chain_local(1.0)",
    "zeroLookahead": "Chain_local(0.0)",
    "multi": "Chain_local(0.5)",
    "z": "ZChain_local()",
    "dual": "DualChain_local(0.66)",
    "dualdepth": "DualDepth_local(0.66)",
    "dual_mp": "DualChainMP_local(0.66)",
    "classicDEVS": "ClassicCoupled()",
    "classicDEVSconnect": "AllConnectClassic()",
    "trace": "Binary_local()",
    "atomic": "Generator()",
    "local": "Local()",
    "nested": "Nested_local()",
    "multiinputs": "MultipleInputs_local()",
    "doublelayer": "DoubleLayerRoot()",
    "dynamicstructure": "DSDEVSRoot()",
    "random": "RandomCoupled_local()",
}
OTHER_NUMBERS = pytest.mark.xfail(strict=True, reason="our RandomGenerator draws other numbers")


def recorded(name):
    """Each transition's time, kind, model, state, next time and messages."""
    for block in (SUITE / "expected" / name).read_text().split("Current Time:")[1:]:
        pattern = r"(\w+) TRANSITION in model <(.*?)>(.*?)transition at time (\S+)"
        for kind, model, body, due in re.findall(pattern, block, re.DOTALL):
            state = re.search(r"New State: (.*)", body)[1]
            messages = tuple(sorted(re.findall(r"\t{4}(.*)", body)))
            yield block.split()[0], kind, model, state, due, messages


def simulated(name):
    modules = Modules(SUITE / "testmodels")
    modules.builtins["xrange"] = range
    module = modules.create("models", SUITE / "testmodels" / "models.py")
    modules.execute(module)
    simulator = Simulator(eval(MODELS[name], vars(module)))
    simulator.setClassicDEVS(name.startswith("classic"))
    simulator.setTerminationTime({"longtime": 200, "nested": 20}.get(name, 40))
    if name == "stateStop":
        simulator.setTerminationCondition(lambda _, m: m.processor2.coupled[0].state.counter < 1e9)
    kernel = simulator.kernel()
    kernel.start()
    while kernel.step():
        for node in kernel.transitioning:
            kind = "CONFLUENT" if node.inputs else "INTERNAL"
            bags = [*(node.inputs or {}).values(), *(node.output or {}).values()]
            messages = bags if kernel.classic else [each for bag in bags for each in bag]
            # A model that leaves in this step is not scheduled again.
            due = node.next if node.kernel else kernel.scheduler.now + node.model.timeAdvance()
            yield (
                f"{kernel.scheduler.now:.2f}",
                "EXTERNAL" if node.output is None else kind,
                node.model.getModelFullName(),
                str(node.model.state),
                f"{due:.2f}",
                tuple(sorted(map(str, messages))),
            )
    modules.close()


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[OTHER_NUMBERS] if n == "random" else []) for n in MODELS]
)
def test_the_trace_agrees(name):
    expected = Counter(recorded(name))
    assert expected
    assert Counter(simulated(name)) == expected
