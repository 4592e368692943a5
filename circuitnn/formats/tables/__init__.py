"""Truth tables and test vectors."""
