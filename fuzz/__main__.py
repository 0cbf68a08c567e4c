"""python -m fuzz GROUP FOLDER [MINUTES] [SAMPLE...]: fuzz a group of readers with atheris.

Anything but one of nldebug's own errors is a finding, as is an input that takes too long or too
much memory. The smallest input for each place that fails is kept in FOLDER/findings.
"""

import random
import re
import resource
import signal
import sys
import traceback
from pathlib import Path

import atheris

SECONDS_AN_INPUT = 3
MEMORY = 3 * 2**30
LONGEST_INPUT = 8000
_PIECE = re.compile(rb"[\w.?:-]+|\s+|.", re.DOTALL)
_AWKWARD = [
    *b"0 -1 1e308 1e999 1e-999 nan inf -inf 4294967296 1_0 0x10 . - \\ \" ' [ ] ( ) { }".split(),
    *(text.encode() for text in "é İ ß ² ٣ 🐑 \ufeff \u2028 \xa0 \x85 \r \0 \x0c \n".split(" ")),
    b"9" * 30,
    b"9" * 5000,
    b"\xff",
    b"",
]


class TooSlow(BaseException):
    pass


def too_slow(*_: object) -> None:
    raise TooSlow


def mutated(data: bytes, longest: int, seed: int) -> bytes:
    """Mostly by whole words and lines, as changed bytes seldom get past a lexer."""
    chance = random.Random(seed)
    if chance.random() < 0.15:
        return atheris.Mutate(data, longest)
    pieces = (data.splitlines(True) if chance.random() < 0.2 else _PIECE.findall(data)) or [b""]
    solid = [n for n, piece in enumerate(pieces) if piece.strip()] or [0]
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        at, other = chance.choice(solid), chance.choice(solid)
        word, span = chance.choice(vocabulary), chance.choice([1, 1, 2, 3, 8])
        pieces[at] = chance.choice(
            [
                word,
                word + b" " + pieces[at],
                chance.choice(_AWKWARD),
                pieces[other],
                b"".join(pieces[other : other + span]) + pieces[at],
                b"".join(pieces[at : at + span])[:500] * chance.choice([0, 0, 2, 2, 3, 3, 30, 300]),
            ]
        )[:longest]
    return b"".join(pieces)[:longest]


def attempt(data: bytes) -> None:
    signal.setitimer(signal.ITIMER_PROF, SECONDS_AN_INPUT)
    try:
        try:
            group.read(data, folder / "scratch")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except NldebugError:
        pass
    except (Exception, TooSlow) as error:
        keep(error, data)


def keep(error: BaseException, data: bytes) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if "nldebug" in frame.filename or frame is frames[0]][-1]
    kept = folder / f"findings/{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not kept.exists() or len(data) < kept.stat().st_size:
        kept.write_bytes(data)
        kept.with_suffix(".txt").write_text(
            "".join(traceback.format_list(frames[-8:])) + ascii(error)[:500] + "\n"
        )


with atheris.instrument_imports(include=["nldebug"]):
    from fuzz.readers import GROUPS
    from nldebug.errors import NldebugError

group, folder = GROUPS[sys.argv[1]], Path(sys.argv[2]).absolute()
minutes = float(sys.argv[3]) if len(sys.argv) > 3 else 30
for part in "corpus", "findings", "scratch":
    (folder / part).mkdir(parents=True, exist_ok=True)
samples = [*group.samples(folder / "scratch"), *(Path(name).read_bytes() for name in sys.argv[4:])]
for number, sample in enumerate(samples):
    (folder / f"corpus/sample-{number}").write_bytes(sample)
vocabulary = sorted({*group.words(), *_PIECE.findall(b" ".join(samples))})
resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
signal.signal(signal.SIGPROF, too_slow)
options = (
    f"-max_total_time={minutes * 60:.0f} -max_len={LONGEST_INPUT} -rss_limit_mb=0 -timeout=600"
)
options += f" -print_final_stats=1 -artifact_prefix={folder}/findings/"
atheris.Setup(
    [sys.argv[0], *options.split(), str(folder / "corpus")], attempt, custom_mutator=mutated
)
atheris.Fuzz()
