"""The errors that shrinkproof raises on purpose."""


class ShrinkproofError(Exception):
    """Base class. The message is one line, written for the user."""


class InputError(ShrinkproofError, ValueError):
    """The request is malformed, outside the model, or past a stated limit."""


class PrecisionError(ShrinkproofError, ArithmeticError):
    """The accuracy asked for was not reached, so no value is given."""


class ProofError(PrecisionError):
    """No proven enclosure is within reach, although an estimate may be."""


class DisagreementError(ShrinkproofError):
    """Two of our own methods contradict each other, so no verdict may rest on either."""


class UndefinedError(ShrinkproofError):
    """A formula has no value at this point."""
