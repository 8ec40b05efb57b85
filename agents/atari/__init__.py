"""The emulator, tapes, per-game features and the planner."""
