"""Scoring skills, courses and the classifier; and running many simulations side by side."""
