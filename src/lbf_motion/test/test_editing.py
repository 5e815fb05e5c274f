import mink
import numpy as np
import pytest
from editors import CART, GET_UP, WAVE, opened, reopened

from lbf_common.errors import InputError
from lbf_description.robot import EFFECTORS, JOINTS
from lbf_motion.editor.previews import drawn, way_here
from lbf_motion.posing import mirrored


@pytest.fixture
def editing(tmp_path):
    return opened(tmp_path / "mine.yaml", GET_UP)


def text_of(editing):
    return editing.now.document.content.decode()


def corners(editing, poses=None):
    return np.array([editing.solver.corners(pose.qpos) for pose in poses or editing.now.poses])


def nudge(editing, part, shift):
    target = (
        mink.SE3.from_translation(np.array(shift)) @ editing.moves.places(editing.pose.qpos)[part]
    )
    return editing.moves.drag(editing.pose, part, target, editing.pose.qpos)


def test_a_drag_changes_one_keyframes_text_and_says_which_poses_it_carried(tmp_path):
    editing = opened(tmp_path / "cart.yaml", text := CART.read_text())
    editing.select(23)
    editing.set_pose(wanted := nudge(editing, "right_foot", [0.02, 0, 0]))
    start, end = text.index("  - time: 11.5\n"), text.index("  - time: 12\n")
    assert text_of(editing).startswith(text[:start]) and text_of(editing).endswith(text[end:])
    assert corners(editing)[23] == pytest.approx(corners(editing, [wanted])[0], abs=0.003)
    assert max(editing.now.carried) > 0.015  # `right_foot: {}` holds it where it now is


def test_keys_that_an_edit_has_no_need_to_touch_stay_as_typed(editing):
    editing.select(3)
    editing.set_pose(editing.moves.turn_joint(editing.pose, "neck_yaw", 0.1))
    assert text_of(editing) == GET_UP.replace("-0.6}", "-0.6,\n" + " " * 13 + "neck_yaw: 0.1}")


def test_a_keyframes_ties_outlive_every_edit_of_it(tmp_path):
    ties = "    ties:\n      height: {hands.z: 1}  # they stay on the rim\n"
    text = CART.read_text().replace("    name: leaning\n", "    name: leaning\n" + ties)
    editing = opened(tmp_path / "cart.yaml", text)
    editing.select(8)
    editing.set_pose(nudge(editing, "left_hand", [-0.01, 0, 0.01]))
    editing.set_pose(mirrored(editing.pose))
    editing.move(1)
    assert ties in text_of(editing) and editing.now.skill.keyframes[9].ties


def test_an_upright_torso_is_dragged_without_gaining_a_yaw_or_a_roll(editing):
    editing.select(4)
    editing.set_pose(nudge(editing, "torso", [0.01, 0.02, -0.03]))
    assert editing.pose.angles[[0, 2]].tolist() == [0, 0]


def test_a_limb_forced_along_a_line_is_warned_of_and_can_be_released(tmp_path):
    editing = opened(tmp_path / "wave.yaml", WAVE)
    editing.select(1)
    editing.set_pose(editing.moves.turn_joint(editing.pose, "left_shoulder_pitch", -3.0))
    assert way_here(editing.now) == []
    editing.set_pose(nudge(editing, "left_hand", [0.01, 0, -0.01]))
    (warning,) = way_here(editing.now)
    assert "faster than any servo, while left_hand is held to a straight line" in warning
    assert "left_hand is held" in drawn(editing.now, print).warnings[0]
    before = corners(editing)
    editing.set_pose(editing.moves.toggle_line(editing.pose, "left_hand"))
    assert way_here(editing.now) == [] and "left_hand" not in text_of(editing)
    assert corners(editing) == pytest.approx(before, abs=0.002)


def test_a_limb_that_a_copied_keyframe_placed_can_be_released(editing):
    editing.select(5)
    editing.set_pose(editing.moves.toggle_line(editing.pose, "left_foot"))
    assert editing.pose.placed == {"right_foot"}


@pytest.mark.parametrize("seed", range(3))
def test_with_pins_an_edit_moves_no_other_pose_and_the_file_reopens_as_shown(editing, seed):
    rng, editing.pinned = np.random.default_rng(seed), True
    for _ in range(8):
        editing.select(i := int(rng.integers(len(editing.now.poses))))
        poses, moves, kind = list(editing.now.poses), editing.moves, rng.integers(7)
        if kind == 0:
            editing.add()
            poses.insert(i, poses[i])
        elif kind == 1:
            editing.remove()
            del poses[i]
        elif kind == 2 and i:
            editing.move(-1)
            poses[i - 1 : i + 1] = poses[i], poses[i - 1]
        else:
            poses[i] = [
                mirrored(poses[i]),
                moves.copy_side(poses[i], "left"),
                moves.turn_joint(poses[i], rng.choice(JOINTS), 0.3),
                nudge(editing, rng.choice([*EFFECTORS, "torso"]), rng.uniform(-0.02, 0.02, 3)),
            ][kind % 4]
            editing.set_pose(poses[i])
        assert corners(editing) == pytest.approx(corners(editing, poses), abs=0.003)
    editing.save()
    assert corners(reopened(editing)) == pytest.approx(corners(editing), abs=0.002)


def test_a_keyframe_that_is_like_another_follows_it_even_when_renamed(editing):
    editing.rename("start")
    editing.set_pose(editing.moves.turn_joint(editing.pose, "neck_yaw", 0.5))
    assert editing.now.skill.keyframes[1].like == "start" and editing.now.poses[1].qpos[7] == 0.5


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


@pytest.mark.parametrize(
    ("index", "edit", "value", "words"),
    [
        (2, "retime", -1, "after the keyframe before: at 0.22 s or later"),
        (2, "retime", 599.5, "would end at 601.25 s; the limit is 600 s"),
        (2, "rename", "squat", "another keyframe is named 'squat'"),
        (2, "rename", "a\x85b", "do not print"),
        (0, "rename", "", "keyframe #2 copies it"),
    ],
)
def test_a_bad_edit_is_refused_in_plain_words(editing, index, edit, value, words):
    editing.select(index)
    with pytest.raises(InputError, match=words):
        getattr(editing, edit)(value)
    assert not editing.unsaved


def test_a_name_is_only_ever_text(editing):
    editing.select(2)
    for name in ("a #b", "1e3", "true", "x: [", "rocked_back"):
        editing.rename(name)
        editing.save()
        editing = reopened(editing)
        assert editing.now.skill.keyframes[2].name == name
        editing.select(2)
    assert text_of(editing) == GET_UP


def test_a_new_time_carries_the_later_ones_and_undo_goes_back_to_the_very_text(editing):
    editing.select(2)
    editing.retime(1.0)
    assert [k.time for k in editing.now.skill.keyframes] == [0, 0.2, 1, 1.45, 2.35, 2.75]
    editing.undo()
    assert text_of(editing) == GET_UP and not editing.storage.drafts()
    editing.undo(-1)
    assert editing.unsaved
