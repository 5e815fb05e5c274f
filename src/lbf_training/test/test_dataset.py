import numpy as np
import pytest

from lbf_cli.train_classifier import split_by_run
from lbf_common.errors import InputError
from lbf_common.files import write_json
from lbf_skills.catalogue import load_catalogue
from lbf_training.dataset.labels import Labels, State
from lbf_training.dataset.store import MANIFEST, find_runs, read_run, write_frame


def labels_of(*segments):
    """Each is a skill, its seconds, and whether it fails. Gaits go 0.2 m a second."""
    states, x = [], 0.0
    for skill, seconds, *fails in segments:
        for _ in range(50 * seconds):
            x += 0.004 * (skill in ("walk", "crawl"))
            states.append(State(len(states) / 50, skill, bool(fails), x, 0.0))
    return Labels(states, load_catalogue())


def test_a_gait_labels_throughout_and_another_skill_its_approach():
    labels = labels_of(("walk", 10), ("climb_wall", 11), ("walk", 4))
    expected = {2: "walk", 7.5: "", 9: "climb_wall", 9.9: "climb_wall", 15: "", 24: "walk"}
    assert {time: labels.at(time) for time in expected} == expected


def test_a_preparation_takes_the_name_of_what_it_prepares():
    labels = labels_of(("walk", 5), ("get_down", 2), ("climb_stairs", 12))
    assert {labels.at(time) for time in np.arange(4, 19, 0.1)} == {"climb_stairs", ""}
    assert labels_of(("walk", 5), ("get_down", 2), ("crawl", 6)).at(4.5) == "get_down"


def test_neither_a_failure_nor_a_fall_is_taught():
    assert labels_of(("walk", 5), ("climb_wall", 3, "fails")).at(4.5) == ""
    fall = labels_of(("walk", 5), ("", 2), ("get_up_prone", 3), ("get_up", 2))
    assert {fall.at(time) for time in np.arange(4, 12, 0.1)} == {""}


def test_depth_makes_the_round_trip_to_a_millimetre(tmp_path):
    depth = np.random.default_rng(0).uniform(0.08, 8, (12, 16)).astype(np.float32)
    depth[0, :3] = np.nan, -np.inf, np.inf
    write_frame(tmp_path, "walk", 1, depth)
    write_json(tmp_path / MANIFEST, {"version": 1, "backend": "opencv"})
    ((read, skill),) = read_run(tmp_path)
    assert skill == "walk"
    assert read == pytest.approx(depth, abs=6e-4, nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_whole_runs_are_held_out_but_never_a_skills_last(tmp_path, seed):
    for run, skill in enumerate(["climb_wall", "walk", "walk", "walk", "crawl"]):
        write_frame(tmp_path / str(run), skill, 1, np.ones((2, 2)))
        (tmp_path / str(run) / MANIFEST).touch()
    taught, held_out = split_by_run(runs := find_runs(tmp_path), seed)
    assert sorted(taught + held_out) == runs and len(held_out) == 2
    assert runs[0] in taught and runs[4] in taught
    with pytest.raises(InputError, match="two or more"):
        split_by_run(runs[:2], seed)
