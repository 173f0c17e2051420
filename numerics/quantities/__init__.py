"""From a request for a quantity to the engine that answers it; fixtures and grades."""
