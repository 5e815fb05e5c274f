"""Where networks learn. Physics is always on the CPU."""

import torch


def learning_device() -> str:
    """CUDA_VISIBLE_DEVICES= keeps it off a GPU."""
    return "cuda" if torch.cuda.is_available() else "cpu"
