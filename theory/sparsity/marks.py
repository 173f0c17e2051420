"""Where a statement about the horseshoe paper comes from."""

from typing import Literal

Mark = Literal["seen", "derived", "recalled", "own"]

MEANINGS: dict[Mark, str] = {
    "seen": "read in a secondary source",
    "derived": "worked out from the paper's prose or from the model",
    "recalled": "from memory of the literature, unconfirmed",
    "own": "our heuristic, not claimed by the paper and not proved",
}

NOTICE = (
    "The horseshoe paper's formulas are reconstructed, not quoted. "
    + "; ".join(f"{mark}: {meaning}" for mark, meaning in MEANINGS.items())
    + "."
)
