"""The expressions of `let`, `spec`, `assume` and `assert`: what they read, their gates, and their values."""
