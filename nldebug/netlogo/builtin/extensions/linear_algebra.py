"""Decompositions, adding in the order of the JAMA library that NetLogo uses. See NOTICE."""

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
    factors = [row[:] for row in rows]
    order = list(range(len(rows)))
    sign = 1.0
    for column in range(len(factors)):
        for index, row in enumerate(factors):
            row[column] -= dot(row[: min(index, column)], (above[column] for above in factors))
        sizes = [abs(row[column]) for row in factors[column:]]
        if (pivot := column + sizes.index(max(sizes))) != column:
            factors[column], factors[pivot] = factors[pivot], factors[column]
            order[column], order[pivot] = order[pivot], order[column]
            sign = -sign
        if factors[column][column]:
            for row in factors[column + 1 :]:
                row[column] /= factors[column][column]
    return factors, order, sign


def determinant(rows: Rows) -> float:
    if len(rows) != len(rows[0]):
        raise ValueError("Matrix must be square.")
    factors, _, result = _lower_upper(rows)
    for index, row in enumerate(factors):
        result *= row[index]
    return result


def _less(row: list[float], other: list[float], factor: float) -> list[float]:
    return [a - b * factor for a, b in zip(row, other, strict=True)]


def _back_substituted(upper: Rows, unknowns: Rows) -> Rows:
    for solved in reversed(range(len(unknowns))):
        unknowns[solved] = [value / upper[solved][solved] for value in unknowns[solved]]
        unknowns[:solved] = [
            _less(unknowns[row], unknowns[solved], upper[row][solved]) for row in range(solved)
        ]
    return unknowns


def _hypotenuse(a: float, b: float) -> float:
    larger, smaller = (a, b) if abs(a) > abs(b) else (b, a)
    return abs(larger) * sqrt(1 + (smaller / larger) * (smaller / larger)) if larger else 0.0


def _least_squares(rows: Rows, targets: Rows) -> Rows:
    """By Householder reflections."""
    width = len(rows[0])
    columns = transposed(rows) + transposed(targets)
    for step in range(width):
        norm = 0.0
        for value in columns[step][step:]:
            norm = _hypotenuse(norm, value)
        if not norm:
            raise ArithmeticError("Matrix is rank deficient.")
        norm = -norm if columns[step][step] < 0 else norm
        mirror = [value / norm for value in columns[step][step:]]
        mirror[0] += 1.0
        columns[step][step] = -norm
        for column in columns[step + 1 :]:
            column[step:] = _less(column[step:], mirror, dot(mirror, column[step:]) / mirror[0])
    return _back_substituted(transposed(columns[:width]), transposed(columns[width:])[:width])


def solution(rows: Rows, targets: Rows) -> Rows:
    if len(rows) != len(targets):
        raise ValueError("Matrix row dimensions must agree.")
    if len(rows) != len(rows[0]):
        return _least_squares(rows, targets)
    factors, order, _ = _lower_upper(rows)
    if not all(row[index] for index, row in enumerate(factors)):
        raise ArithmeticError("Matrix is singular.")
    unknowns = [targets[index] for index in order]
    for solved in range(len(unknowns)):
        unknowns[solved + 1 :] = [
            _less(unknowns[row], unknowns[solved], factors[row][solved])
            for row in range(solved + 1, len(unknowns))
        ]
    return _back_substituted(factors, unknowns)
