"""The example pairs, and a bug to plant in the DEVS side of each."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
BUGS = {
    # Particles collide whenever they touch, even while they move apart.
    "particles": (" and dx * (b[2] - a[2]) + dy * (b[3] - a[3]) < 0", ""),
    # A philosopher needs only the left chopstick to be free.
    "philosophers": (" and self.is_free(right)", ""),
}


def with_bug(name, folder):
    right, wrong = BUGS[name]
    code = (EXAMPLES / f"{name}.py").read_text("utf-8")
    assert right in code
    (folder / f"{name}.py").write_text(code.replace(right, wrong), "utf-8")
    return folder / f"{name}.py"
