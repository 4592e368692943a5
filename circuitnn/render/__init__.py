"""Pictures, plots and the interactive page."""
