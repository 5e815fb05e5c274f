"""A ResNet small enough to train on a CPU."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import nn

from lbf_classifier.model import SHAPE

WIDTHS = (16, 24, 32, 48)  # each stage halves the image


def _convolution(inputs: int, outputs: int, kernel: int, stride: int, folded: bool) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=folded)
    return nn.Sequential(layer) if folded else nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, folded: bool) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            _convolution(inputs, outputs, 3, 2, folded),
            nn.ReLU(),
            _convolution(outputs, outputs, 3, 1, folded),
        )
        self.shortcut = _convolution(inputs, outputs, 1, 2, folded)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.residual(x) + self.shortcut(x))


def resnet(classes: int, folded: bool = False) -> nn.Module:
    """The last stage is flattened, not pooled: where a thing is in the image decides the skill.

    `folded` is the form in an ONNX file, whose convolutions have taken in their batch norms.
    """
    cells = SHAPE[1] * SHAPE[2] // 4 ** len(WIDTHS)
    return nn.Sequential(
        _convolution(SHAPE[0], WIDTHS[0], 3, 2, folded),
        nn.ReLU(),
        *(Block(inputs, outputs, folded) for inputs, outputs in pairwise(WIDTHS)),
        nn.Flatten(),
        nn.Dropout(0.1),
        nn.Linear(cells * WIDTHS[-1], classes),
    )


def pretrained(path: Path, classes: int) -> nn.Module:
    """The network of a classifier file. Classes beyond the file's begin with random weights."""
    network = resnet(classes, folded=True)
    stored = {
        tensor.name.replace("weight_bias", "bias"): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
    }
    for name, values in network.state_dict().items():
        values[: len(stored[name])] = stored[name]
    return network
