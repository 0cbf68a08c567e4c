"""The lines that ran, in LCOV's format."""

from pathlib import Path

from nldebug.debugger.session import Session
from nldebug.outputs import replacing


def write_coverage(session: Session, path: Path) -> None:
    ran, rows = session.lines_run(), []
    for listing in session.listings():
        lines, hit = sorted(listing.statement_lines), ran[listing.name]
        rows += ["TN:", f"SF:{listing.path.resolve()}"]
        rows += [f"DA:{line},{int(line in hit)}" for line in lines]
        rows += [f"LF:{len(lines)}", f"LH:{len(hit)}", "end_of_record"]
    with replacing(path) as draft:
        draft.write_text("\n".join(rows) + "\n", encoding="utf-8")
