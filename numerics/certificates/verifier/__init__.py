"""The trusted code. docs/certificate.md gives the argument; the numbers in comments are its steps.

Arb's comparisons mean "certainly", and are false for NaN. So every step requires a comparison to
be true, and none relies on one being false.
"""
