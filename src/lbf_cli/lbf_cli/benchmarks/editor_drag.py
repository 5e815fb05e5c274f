"""The editor's answer to one report of a dragged hand: IK, balance, and the page's update."""

import shutil
import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import mink
import numpy as np

from lbf_cli.benchmarks import Figure, figure
from lbf_motion.editor.app import Editor
from lbf_motion.editor.editing import Editing
from lbf_skills.catalogue import load_catalogue

SKILL, PART = "climb_wall", "left_hand"
REPORTS, RADIUS = 100, 0.04  # round a circle, in m


def measure(args: Namespace) -> Figure:
    """In processor time, so that a busy machine changes little."""
    catalogue, whole, alone = load_catalogue(), [], []
    with TemporaryDirectory() as folder:
        editing = Editing(Path(shutil.copy(catalogue.files[SKILL], folder)), catalogue[SKILL])
        pose, start = editing.pose, editing.moves.places(editing.pose.qpos)[PART]
        with closing(editing), closing(Editor(editing)) as editor:
            for angle in np.linspace(0, 2 * np.pi, REPORTS):
                shift = RADIUS * np.array([np.sin(angle), 0, 1 - np.cos(angle)])
                target, began = mink.SE3.from_translation(shift) @ start, time.thread_time()
                editor.events.put((PART, target))
                editor.step()
                whole.append((between := time.thread_time()) - began)
                pose = editing.moves.drag(editing.pose, PART, target, pose.qpos)
                alone.append(time.thread_time() - between)
    return figure(1000 * np.median(whole), "ms", 1000 * np.median(alone), worst=1000 * max(whole))
