"""The first paper's conditions for one prior, and tables of them."""
