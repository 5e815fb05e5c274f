import pytest
import yaml

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_skills.catalogue import SHIPPED, load_around, load_catalogue
from lbf_skills.policy_file import load_policy

KNEELING = {"tilt_tolerance_deg": 20, "joints": {"knee": 2.0}, "joint_tolerance": {"knee": 0.3}}
BLOCK = {"x": [0, 0.1], "y": [-0.3, 0.3], "z": [0, 0.05]}
KERB = {"type": "kerb", "height": 0.05, "boxes": [BLOCK]}
ENTRY = {"edge": "near", "distance": [0.1, 0.12]}


def write(folder, name, **keys):
    skill = {"version": 1, "kind": "terrain", "start": "standing", "end": "standing"}
    skill["keyframes"] = [{"time": 0}, {"time": 1}]
    (folder / name).write_text(yaml.safe_dump(skill | keys))


def test_a_folder_adds_replaces_and_disables(tmp_path):
    write(tmp_path, "wave.yml")
    write(tmp_path, "get_down.yaml")
    (tmp_path / "climb_wall.disabled").touch()
    (tmp_path / "walk.onnx").touch()
    (tmp_path / "course.yaml").write_text("obstacles: [{type: wall}]")
    catalogue = load_catalogue(tmp_path)
    assert set(catalogue) == {*load_catalogue(), "wave"} - {"climb_wall"}
    assert catalogue.own == ["get_down", "wave"]
    assert catalogue["get_down"].end == "standing"
    folders = [catalogue.policy_path(name).parent for name in ("get_down", "walk", "crawl")]
    assert folders == [tmp_path, tmp_path, SHIPPED]
    with pytest.raises(InputError, match="lbf train wave"):
        load_policy(catalogue, "wave", load_robot())


def test_poses_and_shapes_serve_the_whole_folder_and_no_other(tmp_path):
    write(
        tmp_path, "b.yaml", end="kneeling", poses={"kneeling": KNEELING}, terrain=KERB, entry=ENTRY
    )
    write(
        tmp_path, "a.yaml", start="kneeling", terrain={"type": "kerb", "height": 0.05}, entry=ENTRY
    )
    catalogue = load_catalogue(tmp_path)
    assert catalogue["a"].terrain == catalogue["b"].terrain
    joints, down = catalogue["a"].known_poses.joints("kneeling"), [0, 0, -1]
    assert catalogue.poses.recognise(down, joints) == "kneeling"
    assert load_catalogue().poses.recognise(down, joints) == ""


def test_one_file_opens_beside_broken_drafts(tmp_path):
    write(tmp_path, "mine.yaml", start="kneeling", terrain=KERB, entry=ENTRY)
    write(tmp_path, "kneel.yaml", poses={"kneeling": KNEELING})
    write(tmp_path, "a_copy.yaml", terrain=KERB | {"height": 0.06}, entry=ENTRY)
    write(tmp_path, "follower.yaml", then="typo")
    (tmp_path / "typo.yaml").write_text("kind: [")
    catalogue, left_out = load_around(tmp_path / "mine.yaml")
    assert (catalogue.own, len(left_out)) == (["mine", "kneel"], 3)
    with pytest.raises(InputError, match=r"typo\.yaml: line 1"):
        load_catalogue(tmp_path)  # a robot runs on the whole folder, or not at all

    write(tmp_path, "kneel.yaml", version=7)
    with pytest.raises(InputError, match=r"unknown pose 'kneeling'.*Left out .*kneel\.yaml"):
        load_around(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"end": "kneeling"}, "end: unknown pose 'kneeling'"),
        ({"poses": {"seated": KNEELING}}, "already a pose 'seated'"),
        ({"poses": {"tall": {"tilt_tolerance_deg": 5}}}, "tall would pass for standing"),
        (
            {"poses": {"flat": {"pitch_deg": 90, "tilt_tolerance_deg": 5}}},
            "prone would pass for flat",
        ),
        ({"terrain": KERB | {"mesh": "a.stl"}}, "either `boxes`, or `mesh`"),
        ({"terrain": KERB | {"boxes": [BLOCK | {"z": [0.1, 0.2]}]}}, "stands on the floor"),
        ({"terrain": KERB | {"boxes": [BLOCK | {"x": [0.1, 0.1]}]}}, "no thickness"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, keys, cause):
    write(tmp_path, "mine.yaml", entry=ENTRY, **keys)
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{cause}"):
        load_catalogue(tmp_path)


STAIR_GAIT = """
version: 1
kind: terrain
start: crawling
end: crawling
gait:
  speeds: {forward: [0.0, 0.14], sideways: 0.03, turn: 0.3}
  cruise: 0.12
  gaze: [0.0, -0.55]
  until: %s
terrain: {type: stairs, height: 0.04}
keyframes: [{time: 0, pose: crawling}, {time: 1.6, pose: crawling}]
"""


def test_stair_gaits_of_the_first_release_load_as_plain_gaits(tmp_path):
    entry = "entry: {edge: near, distance: [0.25, 0.36], angle_deg: 7, height: [0.028, 0.052]}"
    (tmp_path / "up.yaml").write_text(STAIR_GAIT % "crest" + entry + "\nthen: descend_stairs")
    (tmp_path / "descend_stairs.yaml").write_text(STAIR_GAIT % "floor")
    up, down = (load_catalogue(tmp_path)[name] for name in ("up", "descend_stairs"))
    assert (up.kind, up.gait.ground.edge, up.gait.ground.askew_deg) == ("gait", 0.052, 7)
    assert (down.kind, down.gait.cruise, len(down.keyframes)) == ("manual", 0.12, 2)
