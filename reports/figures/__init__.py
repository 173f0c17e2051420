"""Figures fit to publish. Each function returns a matplotlib Figure; none touches pyplot."""
