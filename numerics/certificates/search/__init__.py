"""Looks for a certificate. Nothing here is trusted: a fault can only cost a verdict."""
