"""Leading terms at an end of a range, by exact rules."""
