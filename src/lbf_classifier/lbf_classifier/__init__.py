"""Depth to skill scores, and to the edges of the next obstacle."""
