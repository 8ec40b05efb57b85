"""The screens that show what a person's play implies, and let them correct it."""
