"""The window's side of the link to the worker."""
