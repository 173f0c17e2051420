# The public names. Editors and mypy read this list, and so does `__init__.py`.
# ruff: noqa: I001

from .numerics.arithmetic.value import Value as Value
from .numerics.certificates.certify import (
    SteinDecision as SteinDecision,
    certify as certify,
    stein_condition as stein_condition,
)
from .numerics.certificates.decision import Decision as Decision
from .numerics.certificates.recheck import Recheck as Recheck, recheck as recheck
from .numerics.certificates.theorem import Theorem as Theorem
from .numerics.claims.audit import Audit as Audit, audit as audit
from .numerics.claims.check import (
    Findings as Findings,
    assert_holds as assert_holds,
    check as check,
    check_file as check_file,
)
from .numerics.claims.compute import compute as compute
from .numerics.claims.finding import Finding as Finding
from .numerics.inference.normal_means import Fit as Fit, fit as fit
from .numerics.quantities.posterior import posterior_tail as posterior_tail
from .numerics.inference.sample import Draws as Draws, sample as sample
from .numerics.quantities.fixtures import reference_values as reference_values
from .numerics.quantities.functions import (
    james_stein_risk as james_stein_risk, posterior_quantile as posterior_quantile,
    prior_density as prior_density, prior_log_density as prior_log_density,
    delta as delta, delta1 as delta1, delta2 as delta2, log_marginal as log_marginal,
    marginal as marginal, moment as moment, phi as phi, posterior_mean as posterior_mean,
    posterior_variance as posterior_variance, risk as risk, shrinkage_weight as shrinkage_weight,
    threshold as threshold,
)  # fmt: skip
from .numerics.quantities.grading import Grades as Grades
from .numerics.quantities.tauberian import (
    tauberian_limit as tauberian_limit,
    tauberian_ratio as tauberian_ratio,
)
from .reports.api.condition_table import Table as Table, table as table
from .reports.api.derivation import Derivation as Derivation, derive as derive
from .reports.api.grades import grade as grade
from .reports.api.sparse_table import SparseTable as SparseTable, sparse as sparse
from .reports.figures.plot import plot as plot
from .reports.render.theorem import latex as latex
from .reports.readers.dialect import Dialect as Dialect
from .theory.claims.draft import draft as draft
from .theory.errors import (
    InputError as InputError,
    PrecisionError as PrecisionError,
    ShrinkproofError as ShrinkproofError,
)
from .theory.priors.families import (
    cauchy as cauchy, lasso as lasso, normal_gamma as normal_gamma, r2d2 as r2d2,
    student_t as student_t, dirichlet_laplace as dirichlet_laplace,
    regularized_horseshoe as regularized_horseshoe,
    density as density, gdp as gdp, half_cauchy as half_cauchy, half_t as half_t,
    horseshoe as horseshoe, horseshoe_plus as horseshoe_plus, inverse_gamma as inverse_gamma,
    inverted_beta as inverted_beta, log_adjusted as log_adjusted, neg as neg,
    polynomial_tail as polynomial_tail, strawderman_berger as strawderman_berger, tpbn as tpbn,
    u_shaped as u_shaped,
)  # fmt: skip
from .theory.priors.parse import parse_prior as parse_prior
from .theory.priors.prior import Prior as Prior

__version__: str
