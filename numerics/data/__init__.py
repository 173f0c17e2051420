"""Other people's numbers: fits to data, fixtures for other software, and its grades."""
