"""Hints and warnings. Nothing here changes what a file means."""
