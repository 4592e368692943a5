"""The interactive page: the Python that writes it, and its template, scripts and styles."""
