"""The expression language: parsing it, and building gates from it."""
