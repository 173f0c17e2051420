"""How firmly a number or a truth value is known. A conclusion is as firm as its weakest part."""

from enum import IntEnum


class Evidence(IntEnum):
    ESTIMATED = 0  # By one method, whose error is a guess. This can support, but never refute.
    CONFIRMED = 1  # By two independent methods, which agree within the error.
    ENCLOSED = 2  # The error is a proven bound.
    EXACT = 3  # No approximate number was used.

    @property
    def is_proof(self) -> bool:
        return self >= Evidence.ENCLOSED

    @classmethod
    def of_bound(cls, is_proven: bool) -> "Evidence":
        return cls.ENCLOSED if is_proven else cls.ESTIMATED
