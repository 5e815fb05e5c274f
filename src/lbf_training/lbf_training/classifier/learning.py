"""From labelled frames to a classifier file, by way of a checkpoint from which it can resume."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from lbf_classifier.model import INPUT, METADATA_KEY, OUTPUT, SHAPE, SHIPPED, ModelSpec
from lbf_common.progress import tracked
from lbf_training.classifier.frames import KINDS, Frames
from lbf_training.classifier.resnet import pretrained, resnet
from lbf_training.devices import learning_device
from lbf_training.export import load_checkpoint, save_checkpoint, write_onnx

BATCH = 64
SMOOTHING = 0.02  # of the labels, so that a frame unlike any seen gets no certain answer


class Recipe(NamedTuple):
    runs: int  # simulated ones
    epochs: int
    peak_rate: float
    base: Path | None = None  # a classifier whose skills come first


FROM_SCRATCH = Recipe(240, 20, 4e-3)
FINE_TUNING = Recipe(40, 8, 6e-4, SHIPPED)  # the simulated runs keep it from forgetting


def learn(
    frames: Frames, skills: Sequence[str], recipe: Recipe, seed: int, checkpoint: Path, out: Path
) -> None:
    torch.set_num_threads(1)  # so that the weights do not depend on the number of cores
    torch.manual_seed(seed)
    device, epochs = learning_device(), recipe.epochs
    inputs = torch.from_numpy(frames.features)
    labels = torch.tensor([skills.index(name) for name in frames.labels])
    weights = len(labels) / torch.bincount(labels, minlength=len(skills)).clamp(min=1)
    loss = torch.nn.CrossEntropyLoss(weights, label_smoothing=SMOOTHING).to(device)
    network = pretrained(recipe.base, len(skills)) if recipe.base else resnet(len(skills))
    network.to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = math.ceil(len(labels) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.peak_rate, epochs * batches)
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    for name, state in (load_checkpoint(checkpoint) or {}).items():
        parts[name].load_state_dict(state)

    remaining = range(schedule.last_epoch // batches, epochs)
    for epoch in tracked("learning", remaining):
        torch.manual_seed(seed * epochs + epoch)  # a resumed epoch draws what it would have
        for batch in torch.randperm(len(labels)).tensor_split(batches):
            images = inputs[batch, torch.randint(len(KINDS), batch.shape)].float()
            images[::2] = images[::2].flip(-1)
            optimiser.zero_grad()
            loss(network(images.to(device)), labels[batch].to(device)).backward()
            optimiser.step()
            schedule.step()
        save_checkpoint({name: part.state_dict() for name, part in parts.items()}, checkpoint)
    metadata = {METADATA_KEY: ModelSpec(version=1, skills=list(skills)).model_dump_json()}
    write_onnx(network, torch.zeros(2, *SHAPE), (INPUT, OUTPUT), metadata, out)
