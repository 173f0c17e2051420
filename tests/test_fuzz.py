"""Whatever the text, a parser returns or raises InputError."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.reports.readers.observations import read_observations
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.functions import FUNCTIONS
from shrinkproof.theory.formulas.lists import parse_list
from shrinkproof.theory.formulas.printing import formula_text
from shrinkproof.theory.priors.families import FAMILIES

more = settings(max_examples=8 * settings().max_examples, deadline=20_000)
refusals = contextlib.suppress(sp.InputError)

atoms = st.sampled_from(
    [
        "0",
        "1",
        "2",
        "1/2",
        "-1",
        "1e300",
        "1e-300",
        "0.123456789",
        "999999",
        "oo",
        "pi",
        "kappa",
        "t",
        "lambda",
        "p",
        "c",
    ]
)
formulas = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds("({}{}{})".format, inner, st.sampled_from("+-*/^"), inner),
        st.builds(
            lambda name, arguments: f"{name}({', '.join(arguments[: FUNCTIONS[name][1][0]])})",
            st.sampled_from(sorted(FUNCTIONS)),
            st.lists(inner, min_size=3, max_size=3),
        ),
    ),
    max_leaves=10,
)


@st.composite
def damaged(draw, texts):
    text = draw(texts)
    start = draw(st.integers(0, len(text)))
    patch = st.text(max_size=3) | st.sampled_from([*"()[]{},.:;=\"'\n", "..", "__import__('os')"])
    return text[:start] + draw(patch) + text[start + draw(st.integers(0, 3)) :]


@more
@given(formulas | damaged(formulas) | st.text())
def test_a_formula_is_refused_or_prints_as_text_that_parses(text):
    try:
        expr = parse_formula(text)
    except sp.InputError:
        return
    assert parse_formula(formula_text(expr)).free_symbols <= expr.free_symbols


@more
@given(
    st.builds(
        lambda name, given: f"{name}({', '.join(given)})",
        st.sampled_from(sorted(FAMILIES)),
        st.lists(formulas, max_size=3),
    )
)
def test_a_prior_is_refused_or_analysed(text):
    with refusals:
        assert sp.parse_prior(text).has_finite_marginal(3) in (True, False, None)


@more
@given(
    st.lists(atoms | st.sampled_from([",", ":", "..", ":log", " "]) | st.text(max_size=2)).map(
        "".join
    )
)
def test_a_list_is_refused_or_holds_real_numbers(text):
    with refusals:
        assert all(point.is_real for point in parse_list(text, most=1000))


@more
@given(
    content=damaged(st.sampled_from(['g,z\n"a",1.5\nb,2\n', "z\n1,5\n2\n", '[{"z": 1}]'])).map(
        str.encode
    )
    | st.binary()
)
def test_a_data_file_is_refused_or_gives_finite_numbers(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(content)
    with refusals:
        assert abs(read_observations(path).x).max() < float("inf")
