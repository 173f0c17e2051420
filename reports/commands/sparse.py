"""`shrinkproof sparse`."""

from functools import partial
from typing import Annotated

import typer

from ..output_files import write_text
from ..render.records import Format
from . import options
from .common import Status, emit, say, with_progress

_TAU = "A formula in p, l = log(1/p), n and q; by default the prior's own tau, or else p."
_BETA = "p = n^-beta; 1/2 unless two of the above are given."
_SPARSITY = "p = q/n; by default 1e-2 down to 1e-300."
_TABLES = "estimation, testing or empirical-bayes; by default all."
_C = "In testing, signals have the variance psi^2 = 2 l/C; 1 by default."
_C1 = "Empirical Bayes counts the |x| > sqrt(c1 log n); 2 by default."
_C2 = "Its tau is max(1/n, count/(c2 n)); 1 by default."
_LEVEL = "Bonferroni's level; 0.05 by default."
_RADIUS = "The contraction bounds are for a squared distance of M q log(n/q); 10 by default."


def command(
    prior: options.Prior,
    tau: Annotated[str | None, options.text("RULE", _TAU)] = None,
    sparsity: Annotated[str | None, options.text("LIST", _SPARSITY)] = None,
    n: Annotated[str | None, options.text("LIST", "The number of means.")] = None,
    q: Annotated[str | None, options.text("LIST", "The number that are not zero.")] = None,
    beta: Annotated[str | None, options.text("LIST", _BETA)] = None,
    table: Annotated[list[str] | None, options.text("NAME", _TABLES)] = None,
    C: Annotated[str | None, options.text("C", _C, "-C", "--C")] = None,
    level: Annotated[str | None, options.text("ALPHA", _LEVEL)] = None,
    c1: Annotated[str | None, options.text("C1", _C1, "--c1")] = None,
    c2: Annotated[str | None, options.text("C2", _C2, "--c2")] = None,
    radius: Annotated[str | None, options.text("M", _RADIUS)] = None,
    plot: options.Plot = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Tabulate finite-n risk for sparse signals, beside its limit.

    Example: sparse horseshoe --tau 'p^0.9' --table testing

    Any two of --sparsity, --n, --q and --beta fix the rows. Limits are taken as p tends to 0, with
    beta held fixed. The columns are:

    \b
    mse_ratio, variance_ratio
                              The worst-case mean squared error and expected total
                              posterior variance, over 2 q log(n/q). With --n or
                              --q, the totals are shown too.
    null_variance_ratio       The same variance when every mean is zero.
    worst_theta               The signal with the greatest error.
    contraction_truth, contraction_mean
                              Markov's bounds on the expected posterior mass
                              beyond the radius, about the truth and about the
                              posterior mean.
    cutoff                    The |x| beyond which the weight exceeds 1/2, and the
                              test rejects.
    type1, type2              The chances of rejecting a zero mean, and of missing
                              a signal.
    bayes_risk, risk_ratio    The expected number of wrong decisions over n p, and
                              over the Bayes oracle's.
    oracle_*, bonferroni_*, eb_*
                              The same for the oracle, Bonferroni and the
                              empirical Bayes test.

    JSON and CSV add NAME_limit and NAME_provenance to each measure. A value that the quadrature
    cannot reach, as can happen with a light tail, is shown as `out of reach`; the row's note says
    why, and the exit status is 3.

    A claim for `check` that names a prior can use K, L(t) and the functions below. Arguments in
    brackets may be left out.

    \b
    (tau)                    null_mse, worst_mse, null_variance and
                             worst_variance, for one coordinate; worst_theta,
                             cutoff, type1
    (tau, psi^2)             type2
    (tau, p)                 mse_ratio, variance_ratio, null_variance_ratio
    (tau, n, p)              total_mse, total_variance
    (tau, p, [M])            contraction_truth, contraction_mean
    (tau, p, [psi^2])        bayes_risk, risk_ratio
    (p, [psi^2])             oracle_cutoff, oracle_type1, oracle_type2,
                             oracle_risk
    (n, p, [psi^2, level])   bonferroni_risk, bonferroni_risk_ratio
    (n, p, [psi^2, c1, c2])  eb_tau, eb_type1, eb_type2, eb_risk, eb_risk_ratio
    (tau, rho)               worst_bias, the greatest |x - E[theta | x]| beyond
                             rho sqrt(4 a log(1/tau))
    """
    from ..api.sparse_table import sparse

    sizes = {"sparsity": sparsity, "n": n, "q": q, "beta": beta}
    tuning = {"C": C, "level": level, "c1": c1, "c2": c2, "radius": radius}
    given = {name: value for name, value in (sizes | tuning).items() if value is not None}
    result = sparse(prior, tau, table=table, progress=partial(with_progress, "rows"), **given)
    if plot is not None:
        from ..figures.sparsity import sparse_figure
        from ..figures.style import save

        save(sparse_figure(result.heading, result.rows), plot)
    chosen = Format.of(format, out)
    if chosen.is_for_programs:
        emit(result.records(), chosen, out)
    else:
        write_text(out, result.document(chosen) + "\n")
    if incomplete := sum(row.note is not None for row in result.rows):
        say(f"{incomplete} of {len(result.rows)} rows have values out of reach; see the notes")
        raise typer.Exit(Status.UNDECIDED)
