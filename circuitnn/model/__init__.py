"""The types that everything else shares, and the plain evaluator."""
