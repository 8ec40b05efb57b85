"""Any game, with no code for it: its features, the reward that play implies, and a planner."""
