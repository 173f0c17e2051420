"""The public functions that read a data file, or whose results print as a page or a table."""
