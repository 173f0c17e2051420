"""Limits on input. Each lies well above real use; past it, a request is refused at once."""

FORMULA_LENGTH = 5_000
FORMULA_STEPS = 4 * 10**6
PRIOR_STEPS = 10**7
BUILD_SECONDS = 20
NESTING = 40
EXPONENT = 10**6
NUMBER_DIGITS = 4_000
DIGITS = 2_000
RISK_DIGITS = 200
DIMENSION = 10**7
POINTS = 10**6
TABLE_ROWS = 10**5
DATA_ROWS = 2 * 10**7
DATA_BYTES = 2**30
DOCUMENT_BYTES = 2**24
TEX_BYTES = 2**21  # Of a paper, with all that it inputs.
TEX_FILES = 200
MACRO_DEPTH = 40
MACRO_TOKENS = 10**6  # That all of a paper's macros may produce.
DISPLAY_TOKENS = 10_000
