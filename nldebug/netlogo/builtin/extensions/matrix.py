"""The matrix extension."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from operator import add, mul, sub

from nldebug.netlogo.builtin.extensions.linear_algebra import (
    Rows,
    determinant,
    dot,
    product,
    solution,
    transposed,
)
from nldebug.netlogo.builtin.primitives.arithmetic import total
from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.errors import ExtensionError
from nldebug.netlogo.builtin.runtime.values import Anonymous, ExtensionObject, checked, text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import NUMBER, Logo
from nldebug.netlogo.language.numbers import number_text


class Matrix(ExtensionObject):
    """A value of the matrix extension: rows of numbers, all of one length."""

    extension = "matrix"
    java_class = "org.nlogo.extensions.matrix.MatrixExtension$LogoMatrix"
    rows: Rows

    def contents(self) -> list[Logo]:
        return [row[:] for row in self.rows]

    def fill(self, contents: list[Logo]) -> None:
        if not contents:
            raise ExtensionError("input list was empty")
        lead = "To convert a nested list into a matrix,"
        for row in contents:
            if type(row) is not list:
                raise ExtensionError(
                    f"{lead} there must be exactly two levels of nesting -- e.g. [[1 2 3] [4 5 6]] "
                    "creates a good 2x3 matrix."
                )
            if len(row) != len(contents[0]):
                raise ExtensionError(
                    f"{lead} all nested lists must be the same length -- e.g. [[1 2 3 4] [1 2 3]] "
                    "is invalid, because row 1 has one more entry."
                )
        if not contents[0]:
            raise ExtensionError("input list contained only empty lists")
        self.rows = [sorted(row, key=lambda x: type(x) is not float) for row in contents]
        self.rows = [[x if type(x) is float else 0.0 for x in row] for row in self.rows]

    def text(self, exporting: bool) -> str:
        rows = "".join(f"[ {' '.join(map(number_text, row))} ]" for row in self.rows)
        return f"{' ' * (not exporting)}[ {rows} ]"


def _rows(matrix: Logo) -> Rows:
    if type(matrix) is not Matrix:
        raise ExtensionError(f"not a matrix: {text(matrix)}")
    return matrix.rows


def _size(rows: Rows) -> str:
    return f"{len(rows)}x{len(rows[0])}"


@contextmanager
def _calculating() -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError) as error:
        raise ExtensionError(str(error)) from None


@primitive("matrix:from-row-list", "list -> any")
def made(world: World, rows: list[Logo]) -> Matrix:
    matrix = Matrix()
    matrix.fill(rows)
    world.register(matrix)
    return matrix


template("matrix:copy", "any -> any", "{made}(w, {_rows}({0}))", made, _rows)
template(
    "matrix:transpose",
    "any -> any",
    "{made}(w, {transposed}({_rows}({0})))",
    made,
    transposed,
    _rows,
)
template("matrix:to-column-list", "any -> list", "{transposed}({_rows}({0}))", transposed, _rows)
template("matrix:to-row-list", "any -> list", "list(map(list, {_rows}({0})))", _rows)


@primitive("matrix:from-column-list", "list -> any")
def from_columns(world: World, columns: list[Logo]) -> Matrix:
    matrix = made(world, columns)
    matrix.rows = transposed(matrix.rows)
    return matrix


@primitive("matrix:make-constant", "int int number -> any")
def constant(world: World, height: int, width: int, value: float) -> Matrix:
    return made(world, [[value] * width] * height)


def _identity(size: int) -> Rows:
    return [[float(i == j) for j in range(size)] for i in range(size)]


template("matrix:make-identity", "int -> any", "{made}(w, {_identity}({0}))", made, _identity)


@primitive("matrix:dimensions", "any -> list")
def dimensions(matrix: Logo) -> list[float]:
    return [float(len(_rows(matrix))), float(len(matrix.rows[0]))]


@primitive("matrix:get", "any int int -> number")
def get(matrix: Logo, row: int, column: int) -> float:
    rows = _rows(matrix)
    if not (0 <= row < len(rows) and 0 <= column < len(rows[0])):
        raise ExtensionError(
            f"({row},{column}) are not valid indices for a matrix with dimensions  {_size(rows)}"
        )
    return rows[row][column]


@primitive("matrix:set", "any int int number")
def set_(matrix: Logo, row: int, column: int, value: float) -> None:
    get(matrix, row, column)
    matrix.rows[row][column] = value


@primitive("matrix:set-and-report", "any int int number -> any")
def set_and_report(world: World, matrix: Logo, row: int, column: int, value: float) -> Matrix:
    set_(copy := made(world, _rows(matrix)), row, column, value)
    return copy


def _lines(name: str, matrix: Logo) -> tuple[str, Rows]:
    """Rows or columns, whichever the primitive is about."""
    return ("row", _rows(matrix)) if "ROW" in name else ("column", transposed(_rows(matrix)))


@primitive("matrix:get-row matrix:get-column", "any int -> list")
def get_line(world: World, name: str, matrix: Logo, index: int) -> list[float]:
    _, lines = _lines(name, matrix)
    if not 0 <= index < len(lines):
        raise ExtensionError(
            f"({index}) is not valid indices for a matrix with dimensions  {_size(matrix.rows)}"
        )
    # NetLogo makes a matrix on the way, which shows in the numbers of later ones.
    return made(world, [lines[index]]).rows[0]


@primitive("matrix:set-row matrix:set-column", "any int list")
def set_line(name: str, matrix: Logo, index: int, items: list[Logo]) -> None:
    noun, lines = _lines(name, matrix)
    if not 0 <= index < len(lines):
        raise ExtensionError(
            f"{index} is not valid {noun} index for a matrix with dimensions {_size(matrix.rows)}"
        )
    if len(items) != len(lines[0]):
        raise ExtensionError(
            f"The length of the given list ({len(items)}) is different from the length of the "
            f"matrix {noun} ({len(lines[0])})."
        )
    lines[index] = [checked(item, name, NUMBER) for item in items]
    matrix.rows = lines if noun == "row" else transposed(lines)


@primitive("matrix:swap-rows matrix:swap-columns", "any int int")
def swap(name: str, matrix: Logo, first: int, second: int) -> None:
    noun, lines = _lines(name, matrix)
    for which, index in ("first", first), ("second", second):
        if not 0 <= index < len(lines):
            size = _size(matrix.rows).replace("x", " x ")
            raise ExtensionError(
                f"The {which} {noun} index, {index}, is not valid for a {size} matrix."
            )
    lines[first], lines[second] = lines[second], lines[first]
    matrix.rows = lines if noun == "row" else transposed(lines)


@primitive("matrix:submatrix", "any int int int int -> any")
def submatrix(world: World, matrix: Logo, top: int, left: int, bottom: int, right: int) -> Matrix:
    rows = _rows(matrix)
    limits = ("Start row", top, 0, rows), ("Start column", left, 0, rows[0])
    for what, index, low, line in (
        *limits,
        ("End row", bottom, 1, rows),
        ("End column", right, 1, rows[0]),
    ):
        if not low <= index < len(line) + low:
            raise ExtensionError(
                f"{what} index ({index}) is invalid.  "
                f"Should be between {low} and {len(line) + low - 1} inclusive."
            )
    return made(world, [row[left:right] for row in rows[top:bottom]])


@primitive("matrix:pretty-print-text", "any -> string")
def pretty(matrix: Logo) -> str:
    cells = [list(map(number_text, row)) for row in _rows(matrix)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return (
        "["
        + "\n ".join(f"[ {'  '.join(map(str.rjust, row, widths, strict=True))} ]" for row in cells)
        + "]"
    )


def _combined(name: str, left: Logo, right: Logo) -> Logo:
    if "PLUS" in name or "+" in name:
        operation = add
    elif "TIMES" in name or "*" in name:
        operation = mul
    else:
        operation = sub
    if type(left) is float and type(right) is float:
        return operation(left, right)
    if type(left) is float:
        return [[operation(left, x) for x in row] for row in right]
    if type(right) is float:
        return [[operation(x, right) for x in row] for row in left]
    if name in ("MATRIX:TIMES", "MATRIX:*"):
        return product(left, right)
    if _size(left) != _size(right):
        raise ValueError("Matrix dimensions must agree.")
    return [list(map(operation, a, b, strict=True)) for a, b in zip(left, right, strict=True)]


@primitive("matrix:plus matrix:minus matrix:times matrix:times-element-wise", "any any* -> any")
@primitive("matrix:plus-scalar matrix:times-scalar", "any number -> any")
@primitive("matrix:+ matrix:-", "any ~ any -> any", precedence=-3)
@primitive("matrix:*", "any ~ any -> any", precedence=-2)
def arithmetic(world: World, name: str, *inputs: Logo) -> Matrix:
    with _calculating():
        result = reduce(
            partial(_combined, name), [x if type(x) is float else _rows(x) for x in inputs]
        )
    if not isinstance(result, list):
        raise ExtensionError(f"You must give {name.lower()} at least one matrix argument.")
    return made(world, result)


@primitive("matrix:map", "reporter any* -> any")
def map_(world: World, me: Logo, myself: Logo, reporter: Anonymous, *matrices: Logo) -> Matrix:
    layers = list(map(_rows, matrices))
    wanted = reporter.signature.inputs
    if wanted > len(layers):
        raise ExtensionError(f"Task expected {wanted} matrix inputs but only got {len(layers)}.")
    for layer in layers:
        if _size(layer) != _size(layers[0]):
            raise ExtensionError(
                "All matrices must have the same dimmensions: "
                f"the first was {_size(layers[0])} and another was {_size(layer)}."
            )
    function = reporter.bound(me, myself, len(layers))
    rows = [list(map(function, *lines, strict=True)) for lines in zip(*layers, strict=True)]
    return made(world, [[checked(x, "MATRIX:MAP", NUMBER) for x in row] for row in rows])


@primitive("matrix:det", "any -> number")
def det(matrix: Logo) -> float:
    with _calculating():
        return determinant(_rows(matrix))


@primitive("matrix:trace", "any -> number")
def trace(matrix: Logo) -> float:
    return total(row[index] for index, row in enumerate(_rows(matrix)) if index < len(row))


@primitive("matrix:solve", "any any -> any")
@primitive("matrix:inverse", "any -> any")
def solve(world: World, matrix: Logo, targets: Logo = None) -> Matrix:
    rows = _rows(matrix)
    with _calculating():
        return made(
            world, solution(rows, _identity(len(rows)) if targets is None else _rows(targets))
        )


def _fit(design: Rows, observed: list[float]) -> tuple[list[float], float, float]:
    """The coefficients, and the total and residual sums of squares."""
    with _calculating():
        (coefficients,) = transposed(solution(design, [[y] for y in observed]))
    mean = total(observed) / len(observed)
    spread = [y - mean for y in observed]
    residuals = [dot(row, coefficients) - y for row, y in zip(design, observed, strict=True)]
    return coefficients, dot(spread, spread), dot(residuals, residuals)


@primitive("matrix:regress", "any -> list")
def regress(matrix: Logo) -> list[Logo]:
    rows = _rows(matrix)
    if len(rows[0]) > len(rows):
        raise ExtensionError("The system is overdetermined.")
    coefficients, whole, residual = _fit(
        [[1.0, *row[1:]] for row in rows], [row[0] for row in rows]
    )
    return [coefficients, [1.0 - residual / whole, whole, residual]]


@primitive("matrix:forecast-linear-growth", "list -> list")
def forecast(name: str, items: list[Logo]) -> list[float]:
    observed = [checked(item, name, NUMBER) for item in items]
    if not observed:
        raise ExtensionError("The input list is empty.")
    if len(observed) == 1:
        return [observed[0], observed[0], 0.0, 0.0]
    (start, slope), whole, residual = _fit(
        [[1.0, float(n)] for n in range(len(observed))], observed
    )
    return [
        start + slope * len(observed),
        start,
        slope,
        1.0 - residual / whole if whole > 0 else 1.0,
    ]
