"""Claims as inert data: the record, its file format, and the grammar of statements."""
