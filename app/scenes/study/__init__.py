"""What a participant in a study sees."""
