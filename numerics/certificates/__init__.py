"""Deciding minimaxity. `search` proposes a certificate, and only `verifier` can accept it."""
