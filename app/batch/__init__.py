"""The long commands: each gives out jobs, follows them, and prints what came of it."""
