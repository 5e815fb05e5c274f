"""Recordings of real runs, as labelled depth for the classifier."""
