"""Every entry of every record against mpmath. A new record needs no new code here."""

import operator
import pickle
import subprocess
import sys
from functools import cache, reduce
from itertools import pairwise, product

import mpmath
import numpy as np
import pytest
import sympy as sy
from flint import acb, arb, fmpq
from mpmath import mp, mpf

import shrinkproof as sp
from shrinkproof.numerics.arithmetic import balls, doubles, intervals
from shrinkproof.theory.errors import UndefinedError
from shrinkproof.theory.formulas.domains import derivative, own_domain
from shrinkproof.theory.formulas.functions import NODE_RECORDS, OWN_NODES, term_of
from shrinkproof.theory.formulas.numbers import tree_of
from shrinkproof.theory.formulas.records import BY_NAME, RECORDS
from shrinkproof.theory.formulas.signs import constant_sign
from shrinkproof.theory.formulas.syntax import parse
from shrinkproof.theory.precision import working_precision

PLACES = [-7.25, -2, -1.375, -1, -0.625, -0.125, 0, 0.125, 0.625, 1, 1.375, 2, 7.25]
PARAMETERS = {"n": [-1, 0, 1, 2, 2.5], "at_zero": [0.5], "nu": [-2, -1.25, 0, 0.375, 1, 2.5]}
OTHERWISE = [-0.25, 0.375, 1, 2.5]
OWN_PARAMETERS = {
    "abramowitz": [(m,) for m in (-3.5, -2, -1.25, -1, -0.25, 0.375, 1, 2.5)],
    "uppergamma": [(-1.5,), (0,), (0.375,), (1,), (2.5,), (3,)],
    "hyp2f1": [
        (0.375, 1, 2.5), (1, 1, 2), (-2, 0.375, 1), (2.5, 0.375, -0.25), (1, 2.5, 0.375), (1, 1, 0),
    ],
    "zeta_derivative": [(-1,), (1,), (1.5,)],
}  # fmt: skip
OPERATIONS = {
    "sum": lambda *x: sum(x), "product": lambda *x: reduce(operator.mul, x), "power": operator.pow,
    "negate": operator.neg, "invert": lambda x: 1 / x, "and": lambda *x: all(x),
    "or": lambda *x: any(x), "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


@pytest.fixture(autouse=True)
def _precision():
    with working_precision(200):
        yield


def each(test):
    """For the records that have an entry."""
    chosen = [record for record in RECORDS if test(record)]
    return pytest.mark.parametrize("record", chosen, ids=lambda record: record.name)


def call(record, *arguments):
    if not record.node:
        return read(record.means, record.named(arguments))
    if record.node == "log":
        return mpmath.log(*arguments)
    entry = record.mpmath or record.node
    return getattr(mpmath, entry)(*arguments) if isinstance(entry, str) else entry(mp, *arguments)


_remembered = cache(call)


def read(tree, names):
    tree = parse(tree) if isinstance(tree, str) else tree
    if tree.kind in ("number", "name"):
        return mpf(tree.text) if tree.kind == "number" else {"pi": +mp.pi, **names}[tree.text]
    parts = [read(child, names) for child in tree.children]
    if tree.kind == "relation":
        pairs = zip(tree.text.split(), pairwise(parts), strict=True)
        return all(OPERATIONS[op](*sides) for op, sides in pairs)
    if tree.kind == "call":
        return call(BY_NAME[tree.text], *parts)
    return OPERATIONS[tree.kind](*parts)


def true_value(record, arguments):
    """None where there is no finite real one."""
    try:
        value = _remembered(record, *arguments)
    except (ValueError, ZeroDivisionError):
        return None
    return value if isinstance(value, mpf) and abs(value) != mp.inf else None


def points(record, places=PLACES):
    parameters = (PARAMETERS.get(name, OTHERWISE) for name in record.arguments.split()[:-1])
    last = PARAMETERS.get(record.arguments.split()[-1], places)
    settings = OWN_PARAMETERS.get(record.name) or product(*parameters)
    return [[*map(mpf, (*fixed, z))] for fixed, z in product(settings, last)]


def is_inside(record, z):
    return all(margin > 0 or (margin == 0 and record.is_closed) for margin in record.margins(z))


def cases(record, places=PLACES):
    inside = (point for point in points(record, places) if is_inside(record, point[-1]))
    found = [(point, v) for point in inside if (v := true_value(record, point)) is not None]
    assert found
    return found


def applying(rules, record, places):
    """The cases of each rule, each with its formula as a function of theta."""
    for formula, _, condition in (rule.partition(" if ") for rule in rules):
        inside = [p for p in points(record, places) if is_inside(record, p[-1])]
        chosen = [p for p in inside if not condition or read(condition, record.named(p))]
        valued = [(p, v) for p in chosen if (v := true_value(record, p)) is not None]
        met = [(record.named(p) | {"s": mpmath.sign(p[-1])}, v) for p, v in valued]
        assert met, formula
        for names, value in met:
            yield value, [read(formula, names | {"theta": theta}) for theta in (0, 1)]


def is_close(x, y, tolerance=1e-40):
    return abs(x - y) <= tolerance * (1 + abs(y))


def node_of(record):
    return next(node for node, other in NODE_RECORDS.items() if other is record)


@each(lambda record: True)
def test_the_literal_value_and_its_domain(record):
    for point in points(record):
        true = true_value(record, point) if is_inside(record, point[-1]) else None
        try:
            value = arb(record.value(*(fmpq(*float(x).as_integer_ratio()) for x in point)))
        except UndefinedError:
            assert true is None, point
        else:
            assert value.is_finite() == (true is not None), point
            assert is_close(value, arb(true)) if true is not None else record.poles, point


@each(lambda record: record.node)
def test_the_domain_as_a_condition(record):
    for point in points(record):
        expr = node_of(record)(*(sy.Rational(float(x)) for x in point), evaluate=False)
        needs = [need.decided(lambda r: constant_sign(r.gap)) for need in own_domain(expr)]
        is_defined = is_inside(record, point[-1]) and true_value(record, point) is not None
        assert all(needs) == is_defined, point


@each(lambda record: record.node)
def test_each_number_system(record):
    node, checked = node_of(record), 0
    for point, true in cases(record, [z + 1 / 64 for z in PLACES]):
        *parameters, z = exact = [*map(arb, point)]
        around = [*parameters, arb(z, 1e-4)]
        for table, kind in ((balls.REAL, arb), (balls.COMPLEX, acb)):
            if node in table.functions:
                value = table.functions[node](*map(kind, exact))
                wide = table.functions[node](*map(kind, around))
                assert not value.is_finite() or is_close(value, arb(true))
                assert not wide.is_finite() or wide.overlaps(kind(arb(true, 1e-40 * abs(true))))
                checked += value.is_finite()
        if node in intervals.INTERVALS.functions:
            span = intervals.INTERVALS.functions[node](*map(intervals.Interval.around, around))
            assert span.lo <= arb(true) <= span.hi
            assert not record.limits or span.hi - span.lo < 0.1 * (1 + abs(float(true)))
        if record.doubles:
            double = doubles.DOUBLES.functions[node](doubles.TrackedDouble(np.float64(point[0])))
            assert abs(float(double.value) - true) <= 4 * float(double.error) < 1e-13 * abs(true)
    assert checked


@each(lambda record: record.is_analytic)
def test_the_derivative_and_the_complex_continuation(record):
    names = {name: sy.Symbol(name, real=True) for name in record.arguments.split()}
    for point, _ in cases(record, [z + 1 / 64 for z in PLACES]):
        fixed = {name: sy.Rational(float(x)) for name, x in record.named(point[:-1]).items()}
        expr = term_of(parse(f"{record.node}({', '.join(names)})"), names | fixed)
        slope = read(tree_of(derivative(expr, names["z"])), record.named(point))
        step = mpf(2) ** -60
        after, before = (call(record, *point[:-1], point[-1] + h) for h in (step, -step))
        assert is_close(slope, (after - before) / (2 * step), 1e-25)
        if record.complex:
            near = record.complex(*map(acb, point[:-1]), acb(arb(point[-1]), arb(step)))
            assert is_close(near.imag / arb(step), arb(slope), 1e-15)


@each(lambda record: record.node)
def test_signs_laws_and_identities(record):
    for point, value in cases(record):
        names = record.named(point)
        assert not record.laws or read(record.laws, names | {"v": value}), point
        assert value > 0 or not (record.positive_if and read(record.positive_if, names)), point
        assert value != 0 or not record.is_never_zero
        if record.positive and all(names[name] > 0 for name in record.positive.split()):
            assert value > 0
        if record.point and point[-1] == record.point[0]:
            assert value == record.point[1]
        elif abs(point[-1]) != 1 and (record.identity or record.means):
            form = read(record.identity or record.means, names)
            assert is_close(form, value), point


@each(lambda record: record.direction)
def test_it_is_monotone_between_its_limits(record):
    signed = [name for name in record.positive.split() if name != "z"]
    for (first, before), (second, after) in pairwise(cases(record)):
        if first[:-1] == second[:-1] and all(record.named(first)[name] > 0 for name in signed):
            assert mpmath.sign(after - before) == record.direction
    for end, side, limit in zip((record.lo, record.hi), (-1, 1), record.limits or (), strict=False):
        value = arb(call(record, side * mpf(1e6) if end is None else end - side * mpf(1e-40)))
        is_reached = abs(value - limit) < 1e-4
        assert is_reached if arb(limit).is_finite() else value * side * record.direction > 10


@each(lambda record: record.rises_if or record.falls_if)
def test_it_is_monotone_where_it_says_so(record):
    way, met = (1 if record.rises_if else -1), 0
    for (first, before), (second, after) in pairwise(cases(record)):
        holds = (read(record.rises_if or record.falls_if, record.named(p)) for p in (first, second))
        if first[:-1] == second[:-1] and all(holds):
            assert way * (after - before) >= 0 <= min(before, after), first
            met += 1
    assert met


@each(lambda record: record.positive_if)
def test_a_wide_box_holds_the_values_in_it(record):
    function, finite = intervals.INTERVALS.functions[node_of(record)], 0
    for point, true in cases(record):
        for widths in ((0, 0.5), (0.125, 0), (0.125, 0.5), (0, "inf")):
            *parameters, z = map(arb, point)
            box = [intervals.Interval(x - widths[0], x + widths[0]) for x in parameters]
            span = function(*box, intervals.Interval(z, z + arb(widths[1])))
            slack = arb(1e-40 * (1 + abs(true)))
            assert span.lo - slack <= arb(true) <= span.hi + slack, point
            finite += span.ball.is_finite()
    assert finite > 8


@pytest.mark.parametrize(
    ("formula", "signs"),
    [
        ("besselk(b, x)", {1}), ("besseli(a, x)", {1}), ("besseli(b, x)", {-1, 0, 1}),
        ("uppergamma(b, x)", {1}), ("lowergamma(a, x)", {1}), ("lowergamma(b, x)", {-1, 0, 1}),
        ("1 - expint(2, 1 + x)", {1}), ("hyperu(a, b, x)", {1}), ("hyp1f1(a, a + 1, x)", {1}),
        ("hyp1f1(a, 1, -x)", {-1, 0, 1}), ("2 - zeta(2 + x)", {1}), ("zeta(x)", {-1, 0, 1}),
    ],
)  # fmt: skip
def test_signs_on_an_unbounded_box(formula, signs):
    names = {name: sy.Symbol(name, real=True) for name in "abx"}
    positive = intervals.Interval(arb(0), arb("inf"), nonzero=True)
    box = dict(zip(names.values(), (positive, intervals.WHOLE, positive), strict=True))
    assert intervals.interval_of(term_of(parse(formula), names), box).signs() == signs


@each(lambda record: record.near_zero or record.far_out or record.envelope)
def test_the_bounds(record):
    for rules in (record.near_zero, record.far_out):
        for value, ends in applying(rules, record, [-40.5, -3.5, -1 / 64, 1 / 64, 0.5, 3.5, 40.5]):
            slack = 1e-40 * (1 + abs(value))
            assert min(ends) - slack <= value <= max(ends) + slack
    for point, value in cases(record, [1, 1.5, 1.99, 7.25, 1e4]) if record.envelope else ():
        form, least, most = record.envelope
        assert least <= value / read(form, record.named(point)) <= most


@each(lambda record: record.leading_at_zero or record.leading_far_out)
def test_the_leading_terms(record):
    for rules, size in ((record.leading_at_zero, 1e-300), (record.leading_far_out, 1e6 + 0.5)):
        for value, (form, _) in applying(rules, record, [-size, size] if rules else PLACES):
            assert abs(value / form - 1) < 0.01


@each(lambda record: record.node in OWN_NODES)
def test_a_node_is_typeset_with_its_arguments(record):
    arguments = [sy.Integer(70 + k) for k in range(record.counts[0])]
    text = sy.latex(node_of(record)(*arguments) ** 2)
    assert all(str(argument) in text for argument in arguments)


def test_our_nodes_pass_between_processes():
    assert all(pickle.loads(pickle.dumps(node)) is node for node in OWN_NODES.values())


def test_the_literal_evaluator_loads_no_algebra():
    code = "import sys, shrinkproof.theory.formulas.literal; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sympy", "numpy", "z3"} & {*loaded}


@pytest.mark.parametrize(
    ("h", "same"),
    [
        ("hyp1f1(1, 2, kappa)", "expm1(kappa)/kappa"),
        ("digamma(2 + kappa) - digamma(1 + kappa)", "1/(1 + kappa)"),
        ("besselk(1/2, 1 + kappa)", "exp(-kappa)/sqrt(1 + kappa)"),
        ("lowergamma(1, kappa)", "1 - exp(-kappa)"),
        ("hyp2f1(1, 1, 2, -kappa)", "log(1 + kappa)/kappa"),
        ("binomial(kappa + 2, 2)*factorial(floor(pi))", "3*(kappa + 2)*(kappa + 1)"),
    ],
)
def test_a_prior_knows_the_functions_of_a_claim(h, same):
    prior, other = (sp.u_shaped(a=0.5, b=0.5, h=formula) for formula in (h, same))
    assert sp.parse_prior(str(prior)) == prior
    assert is_close(sp.delta(prior, p=5, w=3), sp.delta(other, p=5, w=3), 1e-14)


@pytest.mark.parametrize("h", ["2 + sign(kappa - 1/3)", "1 + floor(3*kappa)", "ceil(3*kappa)"])
def test_a_prior_with_steps_is_refused(h):
    with pytest.raises(sp.InputError, match="jumps"):
        sp.u_shaped(h=h)


def test_a_kummer_series_that_is_too_long_to_add_keeps_its_digits():
    with working_precision(128):
        value = BY_NAME["hyp1f1"].real(arb(1), arb(10**7), arb(10**7))
        assert arb("3964.66066397003492728 +/- 1e-17").contains(value)


@pytest.mark.parametrize(
    ("z", "most_width"), [("-8", 0.1), ("[-8 +/- 1]", 0.15), ("[0 +/- 1]", 0.4)]
)
def test_kummers_function_is_enclosed_tightly_over_wide_parameters(z, most_width):
    with working_precision(128):
        box = arb("1 +/- 0.05"), arb("7 +/- 0.5"), arb(z)
        found = BY_NAME["hyp1f1"].wide(*box)
        for shares in product((-0.99, 0, 0.99), repeat=3):
            point = (float(x.mid() + t * x.rad()) for x, t in zip(box, shares, strict=True))
            assert found.contains(float(mpmath.hyp1f1(*point)))
        assert 2 * found.rad() < most_width


@pytest.mark.parametrize("a", [140_000.5, 400_000])
@pytest.mark.parametrize("share", [0.99, 1, 1.00001, 1.01, 3])
def test_the_upper_gamma_function_of_a_huge_order_agrees_with_quadrature(a, share):
    z = a * share
    with mp.workdps(40), working_precision(128):
        scale = min(mp.sqrt(a), z / (z - a)) if z > a else mp.sqrt(a)
        cuts = [n * scale for n in range(0, 120, 2)]
        area = mp.quad(lambda u: mp.exp((a - 1) * mp.log1p(u / z) - u), cuts)
        expected = arb(str(area * mp.exp((a - 1) * mp.log(z) - z))) * arb("1 +/- 1e-30")
        found = BY_NAME["uppergamma"].real(arb(a), arb(z))
        assert found.overlaps(expected)
        assert found.rel_accuracy_bits() > 80


def test_the_upper_gamma_function_keeps_the_remainder_of_a_series_that_is_cut_short():
    a, z = 10**8, 10**8 + 10**4
    with mp.workdps(30), working_precision(128):
        area = mp.quad(lambda u: mp.exp((a - 1) * mp.log1p(u / z) - u), range(0, 200_000, 10_000))
        found = BY_NAME["uppergamma"].real(arb(a), arb(z)) / ((a - 1) * arb(z).log() - z).exp()
        assert found.contains(arb(str(area)))
        assert 1e-6 < found.rad() / found < 0.02
