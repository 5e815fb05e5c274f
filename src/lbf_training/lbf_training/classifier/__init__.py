"""Training the skill classifier on frames from simulated runs."""

from lbf_training.classifier.learning import train

__all__ = ["train"]
