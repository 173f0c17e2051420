"""The rows of a finite-n table: each has a number of means n and a sparsity p = q/n."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sy

from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.functions import power
from ...theory.formulas.lists import exact_list
from ...theory.formulas.printing import formula_text

DEFAULT_SPARSITY = "1e-2,1e-4,1e-8,1e-16,1e-50,1e-100,1e-300"
_COUNTABLE = 10**15
_RANGES: dict[str, tuple[str, Callable[[sy.Expr], bool]]] = {
    "sparsity": ("lie between 0 and 1", lambda p: 0 < p < 1),
    "n": ("be a whole number, at least 2", lambda n: n.is_Integer and n >= 2),
    "q": ("be positive", lambda q: q > 0),
    "beta": ("be from 0.001 to 1", lambda beta: 1 <= 1000 * beta <= 1000),
}


class Size(NamedTuple):
    """p = n^(-beta). A row's limits are taken with its beta held fixed."""

    n: sy.Expr
    p: sy.Expr
    beta: sy.Expr


def read_sizes(sparsity: object, n: object, q: object, beta: object) -> list[Size]:
    """Any two of the four fix a row; beta is 1/2 unless two others are given.

    >>> read_sizes("1e-2", None, None, None)
    [Size(n=10000, p=1/100, beta=1/2)]
    """
    typed = {"sparsity": sparsity, "n": n, "q": q, "beta": beta}
    given = {name: value for name, value in typed.items() if value is not None}
    if given.keys() <= {"beta"}:
        given["sparsity"] = DEFAULT_SPARSITY
    if len(given) == 1:
        given["beta"] = sy.S.Half
    if len(given) > 2:
        raise InputError(f"give two of sparsity, n, q and beta at most; got {', '.join(given)}")
    lists = {name: _numbers(name, value) for name, value in given.items()}
    rows = max(map(len, lists.values()))
    if any(len(numbers) not in (1, rows) for numbers in lists.values()):
        raise InputError(f"{' and '.join(lists)} need lists of one length, or a single value")
    return [
        _size(**{name: numbers[row % len(numbers)] for name, numbers in lists.items()})
        for row in range(rows)
    ]


def _numbers(name: str, value: object) -> list[sy.Expr]:
    numbers = exact_list(value, name, limits.TABLE_ROWS)
    wanted, is_valid = _RANGES[name]
    for number in numbers:
        if not is_valid(number):
            raise InputError(f"{name} must {wanted}; got {formula_text(number)}")
    return numbers


def _size(
    sparsity: sy.Expr | None = None,
    n: sy.Expr | None = None,
    q: sy.Expr | None = None,
    beta: sy.Expr | None = None,
) -> Size:
    if n is None and q is not None and sparsity is not None:
        n = q / sparsity
    elif n is None and beta is not None:
        if q is not None and not (beta < 1 < q):
            raise InputError("q and beta fix n only if q > 1 and beta < 1")
        n = power(sparsity, -1 / beta) if q is None else power(q, 1 / (1 - beta))
    assert n is not None
    if n.evalf(15) < _COUNTABLE:
        n = sy.Integer(round(n.evalf(30)))
    if n < 2:
        raise InputError(f"these values give n = {n}; it must be at least 2")
    p = sparsity or (q / n if q else power(n, -sy.S(beta)))
    if not p < 1:
        raise InputError(f"q must be below n; got q = {formula_text(n * p)} and n = {n}")
    return Size(n, p, sy.log(1 / p) / sy.log(n) if beta is None else beta)
