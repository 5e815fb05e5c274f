"""Depth to skill scores: the network's input, and the ONNX file that holds it."""

import json
import math
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from pydantic import Field
from scipy.special import softmax

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section, validate
from lbf_common.networks import open_network
from lbf_skills.catalogue import load_catalogue

SHIPPED = Path(__file__).with_name("classifier.onnx")
METADATA_KEY = "lbf_classifier"
INPUT, OUTPUT = "features", "logits"
SHAPE = (2, 48, 64)  # channels, rows, columns
NEAREST, FARTHEST = 0.08, 1.5  # m. The room beyond says nothing about which skill to use
EXTREMES = (2, 98)  # percentiles, which speckle does not reach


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


class Classifier:
    def __init__(self, path: Path = SHIPPED) -> None:
        self._session = open_network(path)
        try:
            stored = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (KeyError, ValueError) as error:
            cure = "make one with `lbf train classifier`"
            raise InputError(f"{path}: not an lbf classifier; {cure}") from error
        self.skills = validate(stored, ModelSpec, str(path)).skills
        catalogue = load_catalogue()
        for skill in self.skills:
            if skill not in catalogue:
                raise InputError(f"{path}: skills: {unknown_name('skill', skill, catalogue)}")
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        found = [(port.name, port.shape[1:]) for port in ports]
        expected = [(INPUT, list(SHAPE)), (OUTPUT, [len(self.skills)])]
        if found != expected:
            raise InputError(f"{path}: ports: expected {expected}, found {found}; retrain it")

    def probabilities(self, batch: Array) -> Array:
        """(n, skills), from n images' `features`."""
        return np.asarray(softmax(self._session.run(None, {INPUT: batch})[0], axis=1))

    def __call__(self, depth: Array) -> Scores:
        """No scores come of an image with nothing measured, or of a network that gives NaN."""
        sample = depth[::4, ::4][~np.isnan(depth[::4, ::4])]
        if not sample.size:
            return Scores([])
        probabilities = self.probabilities(features(depth)[None])[0]
        if not np.isfinite(probabilities).all():
            return Scores([])
        extremes = np.percentile(np.maximum(sample, 0.0), EXTREMES, method="nearest")
        return Scores(probabilities.tolist(), *extremes.tolist())
