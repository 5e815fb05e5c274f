import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import SURFACES, Conditions
from lbf_sim.fleet import FastFleet, FineFleet, Member
from lbf_sim.physics import Variation
from lbf_sim.plant import Plant
from lbf_sim.scene import scene_model
from lbf_sim.sensors import Sensors
from lbf_sim.settings import Settings
from lbf_sim.world import World

ROBOT = load_robot()
STANDING = np.r_[0, 0, ROBOT.standing_height, 1, 0, 0, 0, ROBOT.home]
TURNED = ROBOT.home + np.eye(30)[0] * 1.4  # the neck's yaw


def under(text):
    return Variation().under(Conditions.parse(text), np.random.default_rng(0))


def standing(kind, *texts):
    fleet = kind([Member(ROBOT, (), under(text)) for text in texts])
    fleet.reset(np.arange(fleet.size), STANDING)
    return fleet


def test_a_list_is_read_however_it_is_spaced():
    assert Conditions.parse(" delay = 2, mat=4e-3,") == Conditions(delay=2, mat=0.004)
    assert Conditions.parse("") == Conditions()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frction=1", "did you mean 'friction'"),
        ("delay=1.5", "a whole number from 1 to 10"),
        ("mat=4", r"from 0 to 0.01 \(m\)"),
        ("strength=1.2", "from 0.3 to 1 "),
        ("friction=nan", "not 'nan'"),
        ("payload", "write payload="),
        ("surfaces=tile", "did you mean 'tiles'"),
        ("harsh=0", "takes no value"),
        ("delay=2,delay=3", "given twice"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Conditions.parse(text)


def test_harsh_reaches_its_limits_and_keeps_what_is_given():
    def draw(text, seed):
        return Conditions.parse(text).drawn(np.random.default_rng(seed)).given()

    runs = [draw("harsh", seed) for seed in range(300)]
    limits = {"delay": (1, 3), "friction": (0.3, 1.5), "strength": (0.8, 1), "mat": (0, 0.004)}
    for name, (low, high) in limits.items():
        values = [run[name] for run in runs]
        assert (min(values), max(values)) == pytest.approx((low, high), abs=(high - low) / 20)
    assert {run["surfaces"] for run in runs} == set(SURFACES) - {"plain"}
    assert draw("harsh,payload=0", 7) == runs[7] | {"payload": 0}


def test_a_condition_changes_nothing_else_about_a_seed():
    usual, same, other = (
        World(Settings(cameras="off", conditions=text)) for text in ("", "delay=1,mat=0", "harsh")
    )
    for world in (usual, same, other) * 10:
        world.step()
    assert np.array_equal(usual.sensed.attitude, same.sensed.attitude)
    assert usual.obstacles == other.obstacles
    assert not np.array_equal(usual.qpos, other.qpos)


@pytest.mark.parametrize("kind", [FastFleet, FineFleet])
def test_a_standing_robot_sinks_into_the_mat_and_weighs_more_by_its_payload(kind):
    texts = [f"friction={mu},mat={mat}" for mat in (0, 0.004) for mu in (0.3, 0.8, 1.5)]
    fleet = standing(kind, *texts, "payload=0.3")
    for _ in range(60):
        fleet.step(ROBOT.home)
    hard, soft = fleet.soles[:6, :2, 2].mean(axis=1).reshape(2, 3)
    assert soft == pytest.approx([-0.004] * 3, rel=0.05) and (hard > -0.0012).all()
    assert fleet.forces[6, 0] / fleet.forces[1, 0] == pytest.approx(3.75 / 3.45, abs=0.015)


@pytest.mark.parametrize("kind", [FastFleet, FineFleet])
def test_a_weak_servo_is_slower(kind):
    fleet = standing(kind, "", "strength=0.8")
    for _ in range(10):
        fleet.step(TURNED)
    assert fleet.joints[1, 0] / fleet.joints[0, 0] == pytest.approx(0.8, abs=0.05)


def test_each_robot_gets_its_commands_as_late_as_its_delay_and_none_from_before_a_reset():
    sensors = Sensors(standing(FastFleet, "", "delay=3"), np.random.default_rng(0))
    got = [sensors.command(np.full(30, float(tick)))[:, 0].round().tolist() for tick in range(1, 5)]
    assert got == [[1, 1], [2, 1], [3, 1], [4, 2]]
    sensors.reset(np.array([1]))
    assert sensors.command(np.full((2, 30), 9.0))[:, 0].round().tolist() == [9, 9]


def test_a_late_command_from_before_torque_came_on_is_not_obeyed():
    plant = Plant(ROBOT, [], np.random.default_rng(0), conditions=Conditions(delay=5))
    for on, targets in [(0, TURNED)] * 2 + [(1, ROBOT.home)] * 4:
        plant.power(np.ones(30), np.full(30, on))
        plant.step(targets)
    assert abs(plant.qpos[7]) < 0.02


def test_the_imu_leans_and_drifts_by_what_was_asked():
    readings = []
    for text in ("", "imu_tilt_deg=3", "yaw_drift_deg=60"):
        fleet = standing(FastFleet, text)
        sensors = Sensors(fleet, np.random.default_rng(0))
        readings.append([sensors.read(fleet.truth()) for _ in range(100)][-1].attitude[0])
    usual, *others = Rotation.from_matrix(readings)
    tilt, drift = ((usual.inv() * other).as_rotvec(degrees=True) for other in others)
    assert (np.hypot(*tilt[:2]), tilt[2]) == pytest.approx((3, 0), abs=0.01)
    assert np.abs(drift) == pytest.approx([0, 0, 2], abs=0.01)


def images(text, *moves):
    """A pair for each (qpos, qpos a tick ago), with the sensor's noise smoothed away."""
    conditions, rng = Conditions.parse(text), np.random.default_rng(0)
    cameras = StereoCameras(scene_model(ROBOT, [], rng, conditions.surfaces), rng, conditions)
    pairs = [[cv2.blur(i.astype(float), (5, 5)) for i in cameras.capture(*move)] for move in moves]
    cameras.close()
    return np.array(pairs)


def panned(angle):
    return STANDING + np.eye(37)[7] * angle


def test_one_eye_sees_the_world_as_it_was_the_skew_ago():
    now, earlier = images("", [panned(0.1)], [panned(0.02)])
    (skewed,) = images("camera_skew=0.016", [panned(0.1), panned(0)])
    alike = [(np.abs(skewed - pair).mean(axis=(1, 2)) < 1).tolist() for pair in (now, earlier)]
    assert sorted(alike) == [[False, True], [True, False]]


def test_an_exposure_is_the_mean_of_the_views_during_it():
    views = images("", *([panned(angle)] for angle in np.linspace(0.051, 0.059, 5)))
    (blurred,) = images("exposure=0.005", [panned(0.06), panned(0.02)])
    off = [np.abs(blurred - other).mean() for other in (views.mean(axis=0), views[0], views[-1])]
    assert off[0] < min(off[1:]) * 0.7


def test_surfaces_take_the_texture_from_the_walls_or_the_floor():
    def textured(surfaces):
        left = images(f"surfaces={surfaces}", [STANDING])[0, 0]
        wall, floor = left[150:230, 270:370], left[380:460, 270:370]
        return [bool(np.median(np.abs(np.diff(part[::5], axis=0))) > 1) for part in (wall, floor)]

    assert {surfaces: textured(surfaces) for surfaces in SURFACES} == {
        "mottled": [True, True],
        "wood": [True, True],
        "tiles": [True, False],
        "painted": [False, True],
        "plain": [False, False],
    }
