"""Watches: agents play under attack, and a person flags and takes over."""
