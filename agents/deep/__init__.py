"""What a neural policy sees, its network, its losses and its file."""
