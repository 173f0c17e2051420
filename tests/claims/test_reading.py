"""Whatever the text, the readers give a claim or a one-line InputError."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.claims.check import check_claims, claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.finding import VERDICTS
from shrinkproof.theory.claims.files import MOST_BYTES, MOST_CLAIMS, MOST_ENTRIES, parse_claims

FROZEN = Path(__file__).with_name("format-1.toml")
LINES = FROZEN.read_text().splitlines()
CLAIM = '[[claim]]\nstates = "{}"\n'

SHAPES = (
    "({} + {})", "({} - {})", "{}*{}", "{}/{}", "({})^({})", "max({}, {})", "Beta({}, {})",
    "log({}, {})", "exp({})*Gamma({})", "floor({}) + sqrt({})", "tan({})*acos({})",
    "integral({}, x, 0, {})", "sum({}, n, 1, {})", "limit({}, x, {})", "diff({}, x)*abs({})",
    "cases({} > 0, {}, 1)",
)  # fmt: skip
terms = st.recursive(
    st.sampled_from(["x", "n", "0", "1", "(-1)", "0.5", "pi", "oo", "1e300", "1e-300"]),
    lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner),
    max_leaves=4,
)
statements = st.builds("{} {} {}".format, terms, st.sampled_from(["==", "<", ">=", "!="]), terms)
pieces = st.sampled_from([*"x1().,<=^-", " or ", "not ", "limit(", "increasing(", "f(", "left"])
values = st.sampled_from(
    ["1", "-1", "nan", "1e999", "true", '""', '"x"', "[]", "[[1]]", "{}", "{a = {}}", "1979-05-27"]
)


def read(claims):
    """Parse, and start no worker. True if the text was accepted."""
    try:
        check_claims(claims())
    except sp.InputError as error:
        message = str(error)
    else:
        return True
    assert len(message.splitlines()) == 1
    return False


@settings(max_examples=60)
@given(statements)
def test_a_wild_statement_is_refused_or_gets_a_verdict(statement):
    claim = claim_of(statement, integer="n")
    if read(lambda: [claim]):
        assert decide(claim, seconds=0.1).verdict in VERDICTS


@settings(max_examples=150)
@given(st.lists(pieces, max_size=9).map("".join) | st.text(max_size=12))
def test_scraps_of_text_as_a_statement_a_hypothesis_or_a_definition(text):
    read(lambda: [claim_of(text)])
    read(lambda: [claim_of("x > 0", given=text)])
    read(lambda: [claim_of("f(x) > 0", let={"f(x)": text, text: "1"})])


@settings(max_examples=100)
@given(st.integers(0, len(LINES) - 1), st.none() | values)
def test_a_file_with_one_line_lost_or_of_the_wrong_type(index, value):
    line = "" if value is None else f"{LINES[index].partition(' = ')[0]} = {value}"
    read(lambda: parse_claims("\n".join([*LINES[:index], line, *LINES[index + 1 :]])))


def test_text_is_never_executed(tmp_path):
    for call in ("open('{}', 'w')", "__import__('os').mkdir('{}')"):
        assert not read(lambda call=call: [claim_of(call.format(tmp_path / "made") + " > 0")])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("#" * (MOST_BYTES + 1), "larger than the limit", id="bytes"),
        pytest.param(CLAIM.format("1 < 2") * (MOST_CLAIMS + 1), "5,000 claims", id="claims"),
        pytest.param(
            f"given = {['x > 0'] * (MOST_ENTRIES + 1)}\n" + CLAIM.format("1 < 2"),
            "given may have",
            id="hypotheses",
        ),
        pytest.param(CLAIM.format("w > 0") + 'at.w = "1..999999"', "10,000 values", id="list"),
        pytest.param(
            CLAIM.format("a20 > 0") + "".join(f'let.a{n + 1} = "a{n}^a{n}"\n' for n in range(20)),
            "too long a formula",
            id="names that double",
        ),
        pytest.param(
            CLAIM.format("f(" * 30 + "x" + ")" * 30 + " > 0") + 'let."f(x)" = "x + sin(x)"',
            "too long a formula",
            id="a function that doubles",
        ),
    ],
)
def test_too_much_is_refused(tmp_path, text, message):
    (tmp_path / "big.toml").write_text(text)
    with pytest.raises(sp.InputError, match=message):
        sp.check_file(tmp_path / "big.toml")


def test_a_file_of_format_1_with_every_key():
    findings = sp.check_file(FROZEN, jobs=1)
    assert [(f.id, f.verdict, f.correction and f.correction.verdict) for f in findings] == [
        ("chain", "refuted", "proved"),
        ("2", "supported", None),
        ("3", "refuted", "proved"),
        ("quoted", "not-checkable", None),
    ]
