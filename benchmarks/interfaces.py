"""Every feature through the library and through the command, on a small and a large input.

The priors here were not used for tuning. A peer is the script that a user would otherwise write;
it does a few units of the job, and its time is scaled up.
"""

import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

import mpmath
import numpy as np

import shrinkproof as sp

from .harness import measure, shrinkproof

PRIOR, P = "inverted_beta(a=0.2, b=0.6, c3=7, c4=-0.8, d=1.1)", 13
SPARSE = "tpbn(a=0.6, b=0.8)"
_PEER_UNITS = 3


class Feature(NamedTuple):
    """Each function takes a size, counted in `unit`s. `files` writes the input, untimed."""

    unit: str
    sizes: tuple[int, ...]
    library: Callable[[int], object]
    command: Callable[[int], list[object]]
    peer_name: str = ""
    peer_unit: Callable[[int], object] | None = None
    files: Callable[[int], object] | None = None


def _integrand(exp, kappa, k, w):
    shape = (1 - kappa) ** -0.4 * (1 + 7 * kappa) ** -0.8
    return kappa ** (P / 2 - 0.8 + k) * shape * exp((1.1 - w) * kappa)


def _mpmath_delta(w: float) -> None:
    with mpmath.workdps(30):
        for k in range(3):
            mpmath.quad(partial(_integrand, mpmath.exp, k=k, w=w), [0, 1])


def _scipy_moments(w: float, count: int = 3) -> list[float]:
    from scipy.integrate import quad

    return [quad(partial(_integrand, math.exp), 0, 1, (k, w), epsabs=0)[0] for k in range(count)]


def _scipy_risk(norm: float) -> None:
    from scipy.integrate import quad
    from scipy.stats import ncx2

    def gain(y2: float) -> float:
        m0, m1, m2 = _scipy_moments(y2 / 2)
        return 2 * m1 / m0 * (P - y2 * m2 / m1 + y2 * m1 / (2 * m0)) * ncx2.pdf(y2, P, norm**2)

    quad(gain, 0, (norm + 12) ** 2)


def _mpmath_scan(_: int) -> None:
    for w in range(0, 200, 10):  # A tenth of a 200-point scan; see `_PEER_SHARE`.
        _mpmath_delta(w)


def _points(n: int) -> np.ndarray:
    return np.linspace(0, 100, n + 1)[1:]


def _observations(n: int) -> np.ndarray:
    rng = np.random.default_rng(3)
    return rng.normal(size=n) + (rng.random(n) < 0.04) * rng.normal(0, 4, n)


def _write_observations(n: int) -> None:
    Path("data.csv").write_text(
        "id,z\n" + "".join(f"g{i},{z}\n" for i, z in enumerate(_observations(n)))
    )


def _write_results(n: int) -> None:
    rows = zip(_points(n), sp.phi(PRIOR, P, _points(n)), strict=True)
    Path("results.csv").write_text("w,phi\n" + "".join(f"{w},{value}\n" for w, value in rows))


def _write_claims(n: int) -> None:
    kinds = (
        "x^2 + {0}^2 >= 2*{0}*x",
        "log(1 + {0}*x) <= {0}*x",
        "exp(x) > {0} + x^2",
        "x/(x + {0}) < 1",
    )
    claims = (f'[[claim]]\nid = "{i}"\nstates = "{kinds[i % 4].format(i + 1)}"\n' for i in range(n))
    Path("claims.toml").write_text('given = "x > 0"\n' + "".join(claims))


def _write_paper(n: int) -> None:
    display = r"For $x > 0$, \[ \int_0^\infty t^{%d} e^{-xt}\,dt \le \frac{%d!}{x^{%d}}. \]"
    Path("paper.tex").write_text("\n".join(display % (i, i, i + 1) for i in range(n)))


def _mean(prior: str, n: int) -> None:
    sp.posterior_mean(prior, np.linspace(1, 100, n), digits=15)


def _write_certificate(p: int) -> None:
    shrinkproof("certify", PRIOR, "-p", p, "--save", "proof.json")


def _value(quantity: str, variable: str, n: int, *options: object) -> list[object]:
    at = f"{variable}={100 / n}:100:{n}" if n > 1 else f"{variable}=100"
    return ["value", quantity, PRIOR, "-p", P, "--at", at, "--format", "csv", *options]


def _delta(method: str, digits: int | None, sizes: tuple[int, ...]) -> Feature:
    options = ["--method", method, *(["--digits", digits] if digits else [])]
    return Feature(
        "points", sizes,
        lambda n: sp.delta(PRIOR, P, _points(n), digits=digits, method=method),
        lambda n: _value("delta", "w", n, *options),
        *(("mpmath.quad", _mpmath_delta) if digits else ("scipy quad", _scipy_moments)),
    )  # fmt: skip


_FAMILY = "inverted_beta(a=0.2, c3=7, c4=-0.8, d=1.1)"
_INTEGRAL = "integral(log(1 + x)/(1 + x^3)/sqrt(x), x, 0, oo)"
_PEER_SHARE = {_mpmath_scan: 0.1}
FEATURES = {
    "Delta, proven, 30 digits": _delta("ball", 30, (1, 10_000)),
    "Delta, mpmath, 30 digits": _delta("mpmath", 30, (1, 1000)),
    "Delta, doubles": _delta("float", None, (10, 10**5)),
    "risk, proven": Feature(
        "points",
        (1, 100),
        lambda n: sp.risk(PRIOR, P, _points(n), digits=15),
        partial(_value, "risk", "norm"),
        "nested scipy quad",
        lambda i: _scipy_risk(30 * (i + 1)),
    ),
    "derive": Feature(
        "is p",
        (5, 500),
        lambda p: repr(sp.derive(_FAMILY, p)),
        lambda p: ["derive", _FAMILY, "-p", p],
    ),
    "certify": Feature(
        "is p",
        (5, 130),
        lambda p: sp.certify(PRIOR, p),
        lambda p: ["certify", PRIOR, "-p", p],
        "mpmath.quad scan",
        _mpmath_scan,
    ),
    "recheck": Feature(
        "is p",
        (5, 130),
        lambda _: sp.recheck("proof.json"),
        lambda _: ["recheck", "proof.json"],
        "mpmath.quad scan",
        _mpmath_scan,
        _write_certificate,
    ),
    "table": Feature(
        "rows",
        (2, 1000),
        lambda n: sp.table(_FAMILY, p=f"9..{8 + n}"),
        lambda n: ["table", _FAMILY, "-p", f"9..{8 + n}"],
    ),
    "table --sharp b": Feature(
        "rows",
        (1, 30),
        lambda n: sp.table(_FAMILY, p=f"9..{8 + n}", sharp="b"),
        lambda n: ["table", _FAMILY, "-p", f"9..{8 + n}", "--sharp", "b"],
    ),
    "plot risk": Feature(
        "points",
        (10, 2000),
        lambda n: sp.plot("risk", PRIOR, p=P, at={"norm": f"0:12:{n}"}).savefig("risk.pdf"),
        lambda n: ["plot", "risk", PRIOR, "-p", P, "--at", f"norm=0:12:{n}", "--out", "risk.pdf"],
        "nested scipy quad",
        lambda i: _scipy_risk(4 * (i + 1)),
    ),
    "sample": Feature(
        "draws",
        (100, 10**6),
        lambda n: sp.sample(PRIOR, p=P, norm=6, draws=n, seed=1),
        lambda n: ["sample", PRIOR, "-p", P, "--norm", 6, "--draws", n, "--seed", 1],
    ),
    "sparse": Feature(
        "rows",
        (2, 70),
        lambda n: sp.sparse(SPARSE, sparsity=f"1e-2:1e-100:{n}:log"),
        lambda n: ["sparse", SPARSE, "--sparsity", f"1e-2:1e-100:{n}:log"],
    ),
    "fit": Feature(
        "rows",
        (100, 10**6),
        lambda n: sp.fit(_observations(n), SPARSE),
        lambda _: ["fit", "data.csv", "--prior", SPARSE, "--out", "fitted.csv"],
        "scipy quad, moments only",
        _scipy_moments,
        _write_observations,
    ),
    "grade": Feature(
        "rows",
        (10, 10_000),
        lambda _: sp.grade("results.csv", prior=PRIOR, p=P),
        lambda _: ["grade", "results.csv", "--prior", PRIOR, "-p", P],
        "mpmath.quad",
        _mpmath_delta,
        _write_results,
    ),
    "check": Feature(
        "claims",
        (1, 200),
        lambda _: sp.check_file("claims.toml"),
        lambda _: ["check", "claims.toml"],
        files=_write_claims,
    ),
    "draft": Feature(
        "displays",
        (10, 1000),
        lambda _: sp.draft("paper.tex"),
        lambda _: ["draft", "paper.tex"],
        files=_write_paper,
    ),
    "compute": Feature(
        "digits",
        (15, 100),
        lambda n: sp.compute(_INTEGRAL, digits=n),
        lambda n: ["compute", _INTEGRAL, "--digits", n],
    ),
    **{
        f"mean, {prior.partition('(')[0]}": Feature(
            "points",
            (1, 1000),
            partial(_mean, prior),
            lambda n, prior=prior: [
                "value",
                "mean",
                prior,
                "--at",
                f"x=1:100:{n}" if n > 1 else "x=1",
            ],
        )
        for prior in ("dirichlet_laplace(0.3, 0.2)", "regularized_horseshoe(3, 0.2)")
    },
}


def _run(name: str, side: str, size: int, folder: str) -> None:
    feature = FEATURES[name]
    with chdir(folder):
        if side == "command":
            shrinkproof(*feature.command(size))
        elif side == "peer":
            for unit in range(_PEER_UNITS):
                feature.peer_unit(unit)
        elif job := getattr(feature, side):
            job(size)


def _import_everything() -> None:
    for name in dir(sp):
        getattr(sp, name)


def _import_scipy() -> None:
    _scipy_risk(1)


def _counted(size: int, unit: str) -> str:
    return f"{size:,} {unit.removesuffix('s') if size == 1 else unit}"


def rows(word: str = "") -> Iterator[dict[str, object]]:
    """The library's time leaves imports out; its memory, and the command's time, include them."""
    for name, feature in FEATURES.items():
        if word not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            job = partial(partial, _run, name, folder=folder)
            unit = feature.peer_unit and measure(job("peer", 0), _import_scipy).seconds
            unit = unit and unit / _PEER_UNITS / _PEER_SHARE.get(feature.peer_unit, 1)
            for size in feature.sizes:
                measure(job("files", size))
                library = measure(job("library", size), _import_everything)
                command = measure(job("command", size))
                yield {
                    "feature": name,
                    "size": f"p = {size}"
                    if feature.unit == "is p"
                    else _counted(size, feature.unit),
                    "library, s": f"{library.seconds:.3g}",
                    "MB": round(library.megabytes),
                    "command, s": f"{command.seconds:.3g}",
                    "its MB": round(command.megabytes),
                    "peer": feature.peer_name,
                    "peer, s": unit and f"{unit * (1 if feature.unit == 'is p' else size):.3g}",
                }
