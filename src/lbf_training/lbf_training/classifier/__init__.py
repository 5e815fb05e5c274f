"""Training the skill classifier, on frames from simulated runs and from recordings."""
