"""The machine that rirl runs on: its files, its processes, and users' own code."""
