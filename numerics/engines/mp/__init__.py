"""The mpmath engine: any number of digits, accepted when two refinements agree."""
