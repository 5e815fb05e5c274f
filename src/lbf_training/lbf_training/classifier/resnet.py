"""A ResNet small enough to train on a CPU."""

import torch
from torch import nn

from lbf_classifier.model import SHAPE

WIDTHS = (16, 24, 32, 48)  # each stage halves the image


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            _convolution(inputs, outputs, 3, stride=2), nn.ReLU(), _convolution(outputs, outputs, 3)
        )
        self.shortcut = _convolution(inputs, outputs, 1, stride=2)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.residual(x) + self.shortcut(x))


def resnet(classes: int) -> nn.Module:
    """The last stage is flattened, not pooled: where a thing is in the image decides the skill."""
    cells = SHAPE[1] * SHAPE[2] // 4 ** len(WIDTHS)
    return nn.Sequential(
        _convolution(SHAPE[0], WIDTHS[0], 3, stride=2),
        nn.ReLU(),
        *map(Block, WIDTHS, WIDTHS[1:]),
        nn.Flatten(),
        nn.Dropout(0.1),
        nn.Linear(cells * WIDTHS[-1], classes),
    )
