import random

import pytest
import yaml

from lbf_common.errors import InputError
from lbf_common.files import MAX_YAML_BYTES, Section, read_yaml


class Limb(Section):
    z: float | None = None


class Needy(Section):
    edge: str


class Sample(Section):
    name: str = ""
    angle: float | None = None
    steps: int = 0
    randomise: bool = True
    joints: dict[str, float] = {}
    span: tuple[float, float] = (0, 0)
    feet: Limb | None = None
    hands: Limb | None = None
    entry: Needy | None = None


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_yaml(tmp_path / "a.yaml", Sample)

    return read


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("angle: 045", {"angle": 45}),
        ("%YAML 1.1\n---\nangle: -045", {"angle": -45}),
        ("angle: 1e-3\nspan: [.5, '1.5']", {"angle": 0.001, "span": (0.5, 1.5)}),
        ("steps: 2e6", {"steps": 2_000_000}),
        ("steps: 11_000_000", {"steps": 11_000_000}),
        ("randomise: no", {"randomise": False}),
        ("randomise: Off", {"randomise": False}),
        ("name: on", {"name": "on"}),
        ("name: 2027-02-30", {"name": "2027-02-30"}),
        ("{name: 08, joints: {1e3: 1}}", {"name": "08", "joints": {"1e3": 1}}),
        ("feet:\njoints:\nangle:\nentry:\nname:", {"feet": {}}),
        ("{feet:, hands:}", {"feet": {}, "hands": {}}),
        ("feet: null", {}),
        ("feet: &f {z: 1}\nhands: *f", {"feet": {"z": 1}, "hands": {"z": 1}}),
        ("joints: {a: 0, <<: [{a: 1, b: 1}, {b: 2, c: 2}]}", {"joints": {"a": 0, "b": 1, "c": 2}}),
        ("\ufeffangle: 1\r\n".encode("utf-16-le"), {"angle": 1}),
    ],
)
def test_a_file_means_what_it_seems_to(read, text, meaning):
    assert read(text) == Sample(**meaning)


def bomb(level):
    """Nine to the power of nine values, in nine lines."""
    lines = [f"k{i}: &k{i} {level.format(', '.join([f'*k{i - 1}'] * 9))}" for i in range(1, 10)]
    return "\n".join(["k0: &k0 {a: 1}", *lines])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("joints: {knee: on}", "joints.knee: .*'on'; write a plain number"),
        ("joints: {knee: true}", "joints cannot be true"),
        ("span: [0, false]", "span cannot be true or false"),
        ("steps: true", "steps cannot be true"),
        ("steps: 2.5e0", "steps: .*fractional"),
        ("angle: 1:30", "'1:30'; write a plain number"),
        ("angle: .nan", "angle: .*finite"),
        ("angle: -_", "write a plain number"),
        ("steps: 0x" + "f" * 9000, "steps: "),
        ("name: 7", "put it in quotes"),
        ("randomise: maybe", "write true or false"),
        ("<<: {steps: 1}\nangle: 1\nangle: 2", "line 3: 'angle' is given twice"),
        ("steps:\xa01\nname: a", "no-break spaces"),
        ("<<: 3", "takes a mapping"),
        ("[a]: 1", "a key is a plain name"),
        ("feet:\n\tz: 1", "line 2: .*use spaces"),
        ("feet: {z: 1\nname: a", "line 2: .*from line 1"),
        ("name: !!python/name:os.system ''", "the tag"),
        ("%YAML 1.3\n---\nname: a", "not YAML 1.2"),
        (b"name: caf\xe9", "save it as UTF-8"),
        ("# nothing", "expected keys such as name"),
        ("span: " + "[" * 2000 + "]" * 2000, "nested more than"),
        ("span: &a [*a]", "aliases"),
        (bomb("[{}]"), "aliases"),
        (bomb("{{<<: [{}]}}"), "aliases"),
        ("#" * (MAX_YAML_BYTES + 1), "larger than the limit"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_mistake_is_named(read, text, problem):
    with pytest.raises(InputError, match=rf"a\.yaml: .*{problem}"):
        read(text)


def test_what_is_written_as_yaml_1_1_reads_back(read):
    """As our own files are, which ROS's tools must read too."""
    rng = random.Random(0)
    parts = [*"01789eE.-+_: #,?&*=~", "0o", "0x", "on", "no", "null", "<<", "2027-01-"]
    for _ in range(300):
        name = "".join(rng.choices(parts, k=rng.randint(1, 3)))
        data = {"name": name, "angle": rng.choice([-1, 1]) * 10.0 ** rng.randint(-20, 20)}
        assert read(yaml.safe_dump(data, default_flow_style=rng.random() < 0.5)) == Sample(**data)
