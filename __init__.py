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
    ".numerics.value": "Value",
    ".numerics.quantities": (
        "delta delta1 delta2 phi marginal log_marginal moment risk "
        "posterior_mean posterior_variance shrinkage_weight threshold"
    ),
    ".numerics.james_stein": "james_stein_risk",
    ".numerics.tauberian": "tauberian_ratio tauberian_limit",
    ".numerics.floats.posterior": "posterior_quantile posterior_tail",
    ".numerics.derivation.derive": "derive",
    ".numerics.certificates.certify": "certify stein_condition",
    ".numerics.certificates.recheck": "recheck",
    ".numerics.tables.table": "table",
    ".numerics.sampling.sample": "sample",
    ".numerics.checker.check": "check check_file assert_holds",
    ".numerics.audits.audit": "audit",
    ".numerics.sparsity.sparse": "sparse",
    ".numerics.data.fit": "fit",
    ".numerics.data.fixtures": "reference_values",
    ".numerics.data.grade": "grade",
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
