"""Training by reward (DQN) and from demonstrations (inverse Q, cloning)."""
