import pkgutil
import subprocess
import sys
from pathlib import Path


def main() -> int:
    """Each benchmark gets a process of its own, and so a fresh Java."""
    folder = Path(__file__).parent
    status = 0
    for module in pkgutil.iter_modules([str(folder)]):
        source = folder / f"{module.name}.py"
        if (
            not module.name.startswith("_")
            and source.exists()
            and "def main(" in source.read_text()
        ):
            print(f"\n== {module.name}", flush=True)
            status |= subprocess.call([sys.executable, "-m", f"benchmarks.{module.name}"])
    return status


if __name__ == "__main__":
    sys.exit(main())
