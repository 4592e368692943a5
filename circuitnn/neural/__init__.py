"""What the arrays of a network compute. The compiler, the explainer and the file readers build on this."""
