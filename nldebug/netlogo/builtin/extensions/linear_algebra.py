"""Textbook decompositions, adding in the order of the JAMA library that NetLogo uses."""

from collections.abc import Iterable
from math import sqrt

Rows = list[list[float]]


def transposed(rows: Rows) -> Rows:
    return [list(column) for column in zip(*rows, strict=True)]


def dot(first: Iterable[float], second: Iterable[float]) -> float:
    total = 0.0
    for a, b in zip(first, second, strict=False):
        total += a * b
    return total


def product(left: Rows, right: Rows) -> Rows:
    if len(left[0]) != len(right):
        raise ValueError("Matrix inner dimensions must agree.")
    columns = transposed(right)
    return [[dot(row, column) for column in columns] for row in left]


def _lower_upper(rows: Rows) -> tuple[Rows, list[int], float]:
    """Crout's method with partial pivoting: both triangles, the order of the rows, and its sign."""
    lu, order, sign = [row[:] for row in rows], list(range(len(rows))), 1.0
    for j in range(len(lu)):
        for i, row in enumerate(lu):
            row[j] -= dot(row[: min(i, j)], (above[j] for above in lu))
        sizes = [abs(row[j]) for row in lu[j:]]
        if (pivot := j + sizes.index(max(sizes))) != j:
            lu[j], lu[pivot], order[j], order[pivot], sign = (
                lu[pivot],
                lu[j],
                order[pivot],
                order[j],
                -sign,
            )
        if lu[j][j]:
            for row in lu[j + 1 :]:
                row[j] /= lu[j][j]
    return lu, order, sign


def determinant(rows: Rows) -> float:
    if len(rows) != len(rows[0]):
        raise ValueError("Matrix must be square.")
    lu, _, result = _lower_upper(rows)
    for index, row in enumerate(lu):
        result *= row[index]
    return result


def _less(row: list[float], other: list[float], factor: float) -> list[float]:
    return [a - b * factor for a, b in zip(row, other, strict=True)]


def _back_substituted(upper: Rows, x: Rows) -> Rows:
    for k in reversed(range(len(x))):
        x[k] = [value / upper[k][k] for value in x[k]]
        x[:k] = [_less(x[i], x[k], upper[i][k]) for i in range(k)]
    return x


def _hypotenuse(a: float, b: float) -> float:
    larger, smaller = (a, b) if abs(a) > abs(b) else (b, a)
    return abs(larger) * sqrt(1 + (smaller / larger) * (smaller / larger)) if larger else 0.0


def _least_squares(rows: Rows, targets: Rows) -> Rows:
    """By Householder reflections."""
    width, columns = len(rows[0]), transposed(rows) + transposed(targets)
    for k in range(width):
        norm = 0.0
        for value in columns[k][k:]:
            norm = _hypotenuse(norm, value)
        if not norm:
            raise ArithmeticError("Matrix is rank deficient.")
        norm = -norm if columns[k][k] < 0 else norm
        mirror = [value / norm for value in columns[k][k:]]
        mirror[0] += 1.0
        columns[k][k] = -norm
        for column in columns[k + 1 :]:
            column[k:] = _less(column[k:], mirror, dot(mirror, column[k:]) / mirror[0])
    return _back_substituted(transposed(columns[:width]), transposed(columns[width:])[:width])


def solution(rows: Rows, targets: Rows) -> Rows:
    if len(rows) != len(targets):
        raise ValueError("Matrix row dimensions must agree.")
    if len(rows) != len(rows[0]):
        return _least_squares(rows, targets)
    lu, order, _ = _lower_upper(rows)
    if not all(row[index] for index, row in enumerate(lu)):
        raise ArithmeticError("Matrix is singular.")
    x = [targets[index] for index in order]
    for k in range(len(x)):
        x[k + 1 :] = [_less(x[i], x[k], lu[i][k]) for i in range(k + 1, len(x))]
    return _back_substituted(lu, x)
