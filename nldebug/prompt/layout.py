"""Values and tables as plain text."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

GAP = "  "
WIDEST_VALUE = 200


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        GAP.join(map(set_cell_size, row, widths, strict=False)).rstrip() for row in rows
    )


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
