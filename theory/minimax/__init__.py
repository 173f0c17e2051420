"""The first paper's sufficient conditions for minimaxity, in exact algebra."""
