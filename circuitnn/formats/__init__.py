"""File formats, one module each. They only parse and print."""
