"""Learning: skills by PPO, and the classifier."""
