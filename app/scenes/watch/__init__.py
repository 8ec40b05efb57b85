"""Watching agents play under attack, and taking over from them."""
