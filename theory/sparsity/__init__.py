"""The horseshoe paper: conditions on a tail, rules for tau, and limits as the sparsity vanishes."""
