"""One module a command. Each imports its mathematics when called, so --help stays quick."""
