"""Depth to skill scores: the network's input, and the ONNX file that holds it."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from pydantic import Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section
from lbf_common.networks import open_network, read_metadata
from lbf_skills.catalogue import CLASSIFIER, Catalogue, load_catalogue

SHIPPED = Path(__file__).with_name(f"{CLASSIFIER}.onnx")
METADATA_KEY = "lbf_classifier"
INPUT, OUTPUT = "features", "logits"
SHAPE = (2, 48, 64)  # channels, rows, columns
NEAREST, FARTHEST = 0.08, 1.5  # m. The room beyond says nothing about which skill to use
EXTREMES = np.array([0.02, 0.98])  # quantiles, which speckle does not reach


class ModelSpec(Section):
    """The file's metadata. A change to `features` needs a new version."""

    version: Literal[1]
    skills: list[str] = Field(min_length=2)


class Scores(NamedTuple):
    """As lbf_interfaces/SkillScores."""

    probabilities: list[float]
    nearest: float = math.nan
    farthest: float = math.nan


def features(depth: Array) -> Array:
    """Per patch: log nearness from 0 to 1, averaged over what was measured; and that share."""
    measured = ~np.isnan(depth)
    clipped = np.where(measured, depth, FARTHEST).clip(NEAREST, FARTHEST)
    nearness = np.log(FARTHEST / clipped) / math.log(FARTHEST / NEAREST)
    total, share = (
        cv2.resize(layer.astype(np.float32), SHAPE[:0:-1], interpolation=cv2.INTER_AREA)
        for layer in (nearness, measured)
    )
    return np.stack([total / np.maximum(share, 1e-3), share])


def model_path(catalogue: Catalogue) -> Path:
    """The classifier in the user's folder of skills, if there is one."""
    own = catalogue.folder and catalogue.folder / SHIPPED.name
    return own if own and own.exists() else SHIPPED


class Classifier:
    def __init__(self, path: Path | None = None, catalogue: Catalogue | None = None) -> None:
        catalogue = catalogue or load_catalogue()
        self.path = path = path or model_path(catalogue)
        self._session = open_network(path)
        self.skills = read_metadata(self._session, path, METADATA_KEY, ModelSpec).skills
        shipped = load_catalogue()  # a label may be of one that the folder disables
        for skill in self.skills:
            if skill not in catalogue and skill not in shipped:
                raise InputError(f"{path}: skills: {unknown_name('skill', skill, catalogue)}")
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        found = [(port.name, port.shape[1:]) for port in ports]
        expected = [(INPUT, list(SHAPE)), (OUTPUT, [len(self.skills)])]
        if found != expected:
            raise InputError(f"{path}: ports: expected {expected}, found {found}; retrain it")

    def probabilities(self, batch: Array) -> Array:
        """(n, skills), from n images' `features`."""
        logits = self._session.run(None, {INPUT: batch})[0]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def __call__(self, depth: Array) -> Scores:
        """No scores come of an image with nothing measured, or of a network that gives NaN."""
        sample = depth[::4, ::4][~np.isnan(depth[::4, ::4])]
        if not sample.size:
            return Scores([])
        probabilities = self.probabilities(features(depth)[None])[0]
        if not np.isfinite(probabilities).all():
            return Scores([])
        extremes = np.sort(sample)[np.rint(EXTREMES * (sample.size - 1)).astype(int)].clip(min=0.0)
        return Scores(probabilities.tolist(), *extremes.tolist())
