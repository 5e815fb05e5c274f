import json
import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, VARIANTS, load_robot
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.control import MAX_JOINT_STEP, Controller
from lbf_skills.observations import actor_term
from lbf_skills.policy_file import METADATA_KEY, Policy
from lbf_skills.poses import attitude_of, load_poses
from lbf_skills.sensed import Sensed, heading

NAMES = list(load_catalogue())


def gravity_of(pitch_deg, roll_deg=0):
    return -attitude_of(0, pitch_deg, roll_deg).as_matrix()[2]


@pytest.mark.parametrize("name", load_poses().by_name)
def test_each_pose_is_recognised_as_itself(name):
    poses = load_poses()
    pose = poses.by_name[name]
    assert poses.recognise(gravity_of(pose.pitch_deg, pose.roll_deg), poses.joints(name)) == name


def test_joints_tell_crawling_from_prone_where_gravity_cannot():
    poses = load_poses()
    assert poses.recognise(gravity_of(85), poses.joints("crawling")) == "crawling"
    assert poses.recognise(gravity_of(85), poses.joints("standing")) == "prone"
    assert poses.recognise(gravity_of(30), poses.joints("standing")) == ""


def test_no_other_skill_passes_through_the_low_crawls_pose():
    catalogue, found = load_catalogue(), set()
    for name in catalogue:
        reference = Policy(catalogue.policy_path(name), load_robot()).spec.reference
        attitudes = Rotation.from_quat(reference.quaternions, scalar_first=True).as_matrix()
        if catalogue.poses.fit("low_crawling", -attitudes[:, 2], np.array(reference.joints)).any():
            found.add(name)
    assert found == {"get_low", "low_crawl", "prone_to_low_crawl", "rise_to_crawl"}


def test_the_low_crawl_is_never_a_step_towards_another_skill():
    catalogue = load_catalogue()
    assert catalogue.starting_in("crawling", "transition") == "get_up"
    for pose in catalogue.poses.by_name:
        for name in catalogue:
            assert catalogue.first_step(name, pose) in (None, name, "get_down", "get_up")


@pytest.mark.parametrize("pitch_deg", [0, 45, 89.9, 90, 110])
def test_heading_holds_upright_and_on_all_fours(pitch_deg):
    for yaw_deg in np.random.default_rng(0).uniform(-179, 179, 10):
        attitude = attitude_of(yaw_deg, pitch_deg, 3 * (pitch_deg > 60)).as_matrix()
        assert np.degrees(heading(attitude)) == pytest.approx(yaw_deg, abs=1.5)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", NAMES)
def test_targets_stay_bounded_whatever_the_network_says(name, variant):
    robot, rng = load_robot(variant), np.random.default_rng(0)
    spec = Policy(SHIPPED / f"{name}.onnx", robot).spec
    controller = Controller(spec, robot.lower, robot.upper)
    sensed = Sensed(robot.home[None], np.zeros((1, 30)), np.eye(3)[None], np.zeros((1, 3)))
    controller.start(np.array([0]), robot.home, sensed.attitude)
    previous = robot.home
    for _ in range(100):
        controller.observe(sensed, rng.normal(0, 50, 3), rng.normal(0, 50, 2))
        targets = controller.act(rng.normal(0, 1e3, controller.action.shape))[0]
        assert (robot.lower - 1e-9 <= targets).all()
        assert (targets <= robot.upper + 1e-9).all()
        assert np.abs(targets - previous).max() <= MAX_JOINT_STEP + 1e-9
        previous = targets


@pytest.mark.parametrize("name", NAMES)
def test_the_observation_does_not_depend_on_where_the_imu_thinks_north_is(name):
    robot = load_robot()
    spec, seen = Policy(SHIPPED / f"{name}.onnx", robot).spec, []
    first = Rotation.from_quat(spec.reference.quaternions[0], scalar_first=True)
    for north in (0.0, 3.0):
        start, now = (Rotation.from_euler("z", north + turned) * first for turned in (0, 0.3))
        controller = Controller(spec, robot.lower, robot.upper)
        controller.start(np.array([0]), robot.home, start.as_matrix()[None])
        sensed = Sensed(robot.home[None], np.ones((1, 30)), now.as_matrix()[None], np.ones((1, 3)))
        seen.append(controller.observe(sensed, np.zeros(3), np.zeros(2)))
    assert seen[0] == pytest.approx(seen[1], abs=1e-6)


def test_the_controller_builds_the_terms_that_the_file_lists():
    robot, terms = load_robot(), ["body_rate", "joint_speeds"]
    spec = Policy(SHIPPED / "walk.onnx", robot).spec
    spec = spec.model_copy(update={"observation": spec.layout(terms)})
    assert spec.observation == [("body_rate", 3), ("joint_speeds", 30)]
    sensed = Sensed(robot.home[None], np.ones((1, 30)), np.eye(3)[None], np.full((1, 3), 2))
    observed = Controller(spec, robot.lower, robot.upper).observe(sensed, np.zeros(3), np.zeros(2))
    assert observed.tolist() == [[2] * 3 + [1] * 30]


def test_a_term_that_shipped_policies_observe_cannot_be_replaced():
    with pytest.raises(InputError, match="its own observation term 'gravity'"):
        actor_term.named("gravity")(lambda controller, sensed: sensed.gravity)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.update(robots=["2xm"]), "trained for 2xm, but the robot is a 2xc"),
        (lambda s: s.update(joints=list(reversed(JOINTS))), "joints: expected"),
        (lambda s: s["observation"][0].__setitem__(1, 7), "observation layout: expected"),
        (lambda s: s["observation"].append(["height_map", 1]), "observes 'height_map'.*script"),
        (lambda s: s.update(phase_bumps=7) or s["observation"][0].__setitem__(1, 7), "widths"),
        (lambda s: s.update(rate_hz=100), "control rate: expected 50, found 100"),
        (lambda s: s.update(gains=[1.0] * 30), "servo gains"),
        (lambda s: s.update(version=3), "version"),
        (lambda s: s["reference"]["joints"].pop(), "reference lengths"),
        (lambda s: s["reference"]["commands"][3].__setitem__(0, float("nan")), "finite"),
    ],
)
def test_a_policy_for_another_robot_or_layout_is_refused(tmp_path, change, cause):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(SHIPPED / "walk.onnx")
    spec = json.loads(next(p.value for p in model.metadata_props if p.key == METADATA_KEY))
    change(spec)
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(spec)})
    onnx.save(model, tmp_path / "walk.onnx")
    with pytest.raises(InputError, match=cause):
        Policy(tmp_path / "walk.onnx", load_robot("2xc"))


def test_a_truncated_policy_is_refused(tmp_path):
    (tmp_path / "cut.onnx").write_bytes((SHIPPED / "walk.onnx").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.onnx: not a usable ONNX file"):
        Policy(tmp_path / "cut.onnx", load_robot())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "balance:",
            "ballance:",
            r"keyframes\[1\]: unknown key 'ballance' \(did you mean 'balance'",
        ),
        ("elbow_roll", "elbow_rol", "unknown joint 'elbow_rol'"),
        ("elbow_roll: -0.5", "elbow_roll: -30", "radians"),
        ("pose: crawling", "pose: kneeling", "unknown pose 'kneeling'"),
        ("like: down", "like: up", "unknown earlier keyframe 'up'"),
        ("time: 1.4", "time: 0.4", "after the one before"),
        ("z: 0.2,", "z: 20,", r"keyframes\[1\].torso.z"),
        ("kind: transition", "kind: gait", "gait"),
        ("end: crawling", "end: crawling\nthen: fly", "unknown skill 'fly'"),
    ],
)
def test_a_mistake_in_a_skill_file_is_named(tmp_path, old, new, cause):
    text = (SHIPPED / "get_down.yaml").read_text()
    assert old in text
    (tmp_path / "mine.yaml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{cause}"):
        load_catalogue(tmp_path)


def test_a_skill_file_saved_on_windows_reads_the_same(tmp_path):
    shutil.copy(SHIPPED / "walk.yaml", tmp_path)
    text = (SHIPPED / "walk.yaml").read_text()
    (tmp_path / "saved.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    catalogue = load_catalogue(tmp_path)
    assert catalogue["saved"] == catalogue["walk"]
