"""From simulated runs to a classifier file, in a folder from which the work can resume."""

import io
import math
import shutil
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from lbf_classifier.model import INPUT, METADATA_KEY, OUTPUT, SHAPE, SHIPPED, ModelSpec
from lbf_common.files import write_atomic
from lbf_training.classifier.frames import KINDS, TRAINING, Frames, record
from lbf_training.classifier.resnet import resnet
from lbf_training.classifier.situations import SKILLS
from lbf_training.export import write_onnx

VERSION = 2  # of the unfinished work; part of its folder's name
BATCH = 64
PEAK_RATE = 4e-3
SMOOTHING = 0.02  # of the labels, so that a frame unlike any seen gets no certain answer


def train(out_dir: Path, seed: int = 0, runs: int = 240, epochs: int = 20) -> Path:
    """Train, or resume an interrupted call with the same arguments. Returns the ONNX file."""
    work = out_dir / f"unfinished-v{VERSION}-seed{seed}-{runs}runs-{epochs}epochs"
    console = Console(stderr=True)
    recorded = [_run(work, seed, i) for i in track(range(runs), "recording", console=console)]
    frames = Frames(*map(np.concatenate, zip(*recorded, strict=True)))
    network = _fit(frames, work / "checkpoint.pt", seed, epochs, console)
    metadata = {METADATA_KEY: ModelSpec(version=1, skills=list(SKILLS)).model_dump_json()}
    path = out_dir / SHIPPED.name
    write_onnx(network, torch.zeros(2, *SHAPE), (INPUT, OUTPUT), metadata, path)
    shutil.rmtree(work)  # or a later training would take up frames of older skills
    return path


def _run(work: Path, seed: int, run: int) -> Frames:
    path = work / f"run{run}.npz"
    if not path.exists():
        buffer = io.BytesIO()
        np.savez(buffer, **record(TRAINING, seed, run)._asdict())
        write_atomic(path, buffer.getvalue())
    with np.load(path) as stored:
        return Frames(**stored)


def _fit(
    frames: Frames, checkpoint: Path, seed: int, epochs: int, console: Console
) -> torch.nn.Module:
    torch.set_num_threads(1)  # so that the weights do not depend on the number of cores
    torch.manual_seed(seed)
    inputs, labels = torch.from_numpy(frames.features), torch.from_numpy(frames.labels)
    weights = len(labels) / torch.bincount(labels, minlength=len(SKILLS)).clamp(min=1)
    loss = torch.nn.CrossEntropyLoss(weights, label_smoothing=SMOOTHING)
    network = resnet(len(SKILLS)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = math.ceil(len(labels) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, epochs * batches)
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, weights_only=True).items():
            parts[name].load_state_dict(state)

    for epoch in track(range(schedule.last_epoch // batches, epochs), "learning", console=console):
        torch.manual_seed(seed * epochs + epoch)  # a resumed epoch draws what it would have
        for batch in torch.randperm(len(labels)).tensor_split(batches):
            images = inputs[batch, torch.randint(len(KINDS), batch.shape)].float()
            images[::2] = images[::2].flip(-1)
            optimiser.zero_grad()
            loss(network(images), labels[batch]).backward()
            optimiser.step()
            schedule.step()
        buffer = io.BytesIO()
        torch.save({name: part.state_dict() for name, part in parts.items()}, buffer)
        write_atomic(checkpoint, buffer.getvalue())
    return network
