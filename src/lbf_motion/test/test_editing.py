import json
import os

import mink
import numpy as np
import pytest
import yaml

from lbf_common.errors import InputError
from lbf_description.robot import EFFECTORS, JOINTS
from lbf_motion.editor.document import Document
from lbf_motion.editor.editing import Editing
from lbf_motion.posing import mirrored
from lbf_skills.catalogue import SHIPPED, load_catalogue

GET_UP = (SHIPPED / "get_up.yaml").read_text()


def opened(path, text=None):
    if text:
        path.write_bytes(text.encode())
    return Editing(path, load_catalogue(path.parent)[path.stem])


@pytest.fixture
def editing(tmp_path):
    return opened(tmp_path / "mine.yaml", GET_UP)


def corners(editing, poses=None):
    return np.array([editing.solver.corners(pose.qpos) for pose in poses or editing.now.poses])


def nudge(editing, part, shift):
    target = (
        mink.SE3.from_translation(np.array(shift)) @ editing.moves.places(editing.pose.qpos)[part]
    )
    return editing.moves.drag(editing.pose, part, target, editing.pose.qpos)


@pytest.mark.parametrize("path", sorted({*SHIPPED.glob("*.yaml")} - {SHIPPED / "rotate.yaml"}))
def test_an_untouched_file_keeps_every_character(path):
    assert str(Document.read(path.read_text())) == path.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GET_UP.replace("\n", "\r\n").rstrip(),
        json.dumps(yaml.safe_load(GET_UP)),
        yaml.safe_dump(yaml.safe_load(GET_UP)),
        GET_UP.replace("feet: {}", "feet: *f").replace("feet: *f", "feet: &f {}", 1),
        GET_UP + "# the end\ninterpolation: smooth\nthen: walk\n",
    ],
    ids=["windows", "json", "sorted", "anchors", "keys after"],
)
def test_files_as_people_write_them_can_be_edited(tmp_path, text):
    editing = opened(tmp_path / "mine.yaml", text)
    editing.select(5)
    editing.add()
    editing.interpolate("linear")
    editing.save()
    skill = load_catalogue(tmp_path)["mine"]
    assert (len(skill.keyframes), skill.interpolation, skill.entry.edge) == (7, "linear", "far")
    assert all(line in editing.path.read_text() for line in text.splitlines() if line[:1] == "#")


def test_a_rewritten_keyframe_keeps_its_meaning():
    text = "keyframes:\n- time: 0\n  name: 1e3\n  torso: {pitch_deg: 045}\n  feet:\n  like:\n"
    (item,) = Document.read(text).items
    (again,) = Document.read("keyframes:\n" + item.at(1).text).items
    assert again.keyframe == item.keyframe.model_copy(update={"time": 1})
    assert (again.keyframe.name, again.keyframe.torso.pitch_deg) == ("1e3", 45)


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_moves_no_other_pose_and_the_file_reopens_as_shown(editing, seed):
    rng = np.random.default_rng(seed)
    for _ in range(8):
        editing.select(i := int(rng.integers(len(editing.now.poses))))
        poses, moves, kind = list(editing.now.poses), editing.moves, rng.integers(7)
        following = [k.like for k in editing.now.skill.keyframes]
        if kind == 0:
            editing.add()
            poses.insert(i, poses[i])
        elif kind == 1:
            editing.remove()
            del poses[i]
        elif kind == 2 and i:
            editing.move(-1)
            poses[i - 1 : i + 1] = poses[i], poses[i - 1]
        elif editing.now.skill.keyframes[i].name not in following:
            poses[i] = [
                mirrored(poses[i]),
                moves.copy_side(poses[i], "left"),
                moves.turn_joint(poses[i], rng.choice(JOINTS), 0.3),
                nudge(editing, rng.choice([*EFFECTORS, "torso"]), rng.uniform(-0.02, 0.02, 3)),
            ][kind % 4]
            editing.set_pose(poses[i])
        assert corners(editing) == pytest.approx(corners(editing, poses), abs=0.003)
    editing.save()
    assert corners(opened(editing.path)) == pytest.approx(corners(editing), abs=0.002)


def test_a_keyframe_that_is_like_another_follows_it_even_when_renamed(editing):
    editing.rename("start")
    editing.set_pose(editing.moves.turn_joint(editing.pose, "neck_yaw", 0.5))
    assert [round(pose.qpos[7], 2) for pose in editing.now.poses] == [0.5, 0.5, 0, 0, 0, 0]


def test_a_dragged_hand_moves_alone_and_a_dragged_torso_leaves_the_feet(editing):
    editing.select(4)
    before = editing.moves.places(editing.pose.qpos)
    for part, shift in (("left_hand", [0.04, 0.01, 0.03]), ("torso", [0.01, 0, -0.04])):
        after = editing.moves.places(nudge(editing, part, shift).qpos)
        for name in {part, "torso", "left_foot", "right_foot"}:
            moved = after[name].translation() - before[name].translation()
            assert moved == pytest.approx(np.multiply(shift, name == part), abs=0.002)


def test_feet_come_flat_onto_the_ground(editing):
    editing.select(4)
    pose = editing.moves.turn_joint(editing.pose, "left_knee", 0.9)
    pose.qpos[2] += 0.05
    for foot in list(editing.solver.limbs(editing.moves.feet_to_ground(pose).qpos).values())[:2]:
        assert foot.as_matrix()[2, 2:] == pytest.approx([1, 0], abs=0.002)
    assert editing.solver.corners(editing.moves.rest(pose).qpos)[:, 2].min() == pytest.approx(0)


def test_a_bad_edit_is_refused_and_undo_goes_back_to_the_very_text(editing):
    editing.select(2)
    with pytest.raises(InputError, match="after the one before"):
        editing.retime(0.1)
    editing.retime(1.0)
    assert editing.now.skill.keyframes[-1].time == 2.75
    editing.undo()
    assert str(editing.now.document) == GET_UP and not editing.draft.exists()
    editing.undo(-1)
    assert editing.unsaved


def test_unsaved_work_outlives_the_editor_and_never_hides_a_newer_file(editing):
    editing.add()
    assert editing.path.read_text() == GET_UP
    assert len(opened(editing.path).now.poses) == 7
    os.utime(editing.draft, (0, 0))
    again = opened(editing.path)
    assert len(again.now.poses) == 6
    again.undo(-1)
    assert len(again.now.poses) == 7


def test_saving_keeps_what_someone_else_wrote_meanwhile(editing):
    editing.path.write_text(GET_UP + "# theirs\n")
    editing.add()
    assert editing.save()
    assert [old.read_text()[-9:] for old in editing.path.parent.glob("mine.yaml.*")] == [
        "# theirs\n"
    ]
