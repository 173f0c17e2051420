"""A root between two points, in doubles or in mpmath's numbers.

mpmath's own solvers may leave the bracket, or stall inside it, and SciPy's are slow to load.
"""

from collections.abc import Callable

from .multiprecision import Real


def root_between(f: Callable[[Real], Real], a: Real, b: Real, width: Real) -> Real:
    """A point within `width` of where f changes sign, or one where f is 0.

    Secant steps through the last two points, and bisection whenever they stop halving.
    """
    fa, fb = f(a), f(b)
    last, f_last = a, fa
    steps = [2 * abs(b - a)] * 2
    while fa and fb and abs(b - a) > width:
        step = -fb * (b - last) / (fb - f_last) if fb != f_last else a - b
        if not (0 < step / (a - b) < 0.75 and abs(step) < steps[-2] / 2):
            step = (a - b) / 2
        steps.append(abs(step))
        if abs(step) < width / 2:  # Step over the root, to close the bracket.
            step = width / 2 if a > b else -width / 2
        last, f_last, b = b, fb, b + step
        fb = f(b)
        if (fb > 0) == (fa > 0):
            a, fa = last, f_last
        if abs(fa) < abs(fb):
            last, f_last, a, fa, b, fb = b, fb, b, fb, a, fa
    return b if fa else a
