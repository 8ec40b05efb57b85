"""Recordings: games that a person plays, or imports."""
