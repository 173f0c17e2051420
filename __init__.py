"""Proof checks, condition tables and proven reference values for shrinkage priors.

Names load on first use, so importing the package is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    ".theory.errors": "ShrinkproofError InputError PrecisionError",
    ".theory.priors.prior": "Prior",
    ".theory.priors.parse": "parse_prior",
    ".numerics.arithmetic.value": "Value",
    ".numerics.quantities.functions": (
        "delta delta1 delta2 phi marginal log_marginal moment risk "
        "posterior_mean posterior_variance shrinkage_weight threshold"
    ),
    ".numerics.quantities.james_stein": "james_stein_risk",
    ".numerics.quantities.tauberian": "tauberian_ratio tauberian_limit",
    ".numerics.inference.posterior": "posterior_quantile posterior_tail",
    ".numerics.conditions.derive": "derive",
    ".numerics.certificates.certify": "certify stein_condition",
    ".numerics.certificates.recheck": "recheck",
    ".numerics.conditions.tables.table": "table",
    ".numerics.inference.sample": "sample",
    ".numerics.claims.check": "check check_file assert_holds",
    ".numerics.claims.audit": "audit",
    ".numerics.sparsity.sparse": "sparse",
    ".numerics.inference.fit": "fit",
    ".numerics.quantities.fixtures": "reference_values",
    ".numerics.quantities.grade": "grade",
    ".reports.figures.plot": "plot",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name], __name__), name)
    if not name.startswith("_") and name in _families():
        return _families()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _families() -> dict[str, Any]:
    from .theory.priors.families import FAMILIES

    return FAMILIES


def __dir__() -> list[str]:
    return sorted([*_MODULE_OF, *_families()])
