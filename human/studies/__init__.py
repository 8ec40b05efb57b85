"""Studies with participants: their design files, their progress, and pilots."""
