"""Errors and plain descriptions that every layer shares."""
