"""The shipped skills, and those that a user's folder adds to them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import parse_yaml, validate
from lbf_skills.poses import Pose, load_poses
from lbf_skills.skill import Skill, Terrain

SHIPPED = Path(__file__).with_name("skills")
SUFFIXES = (".yaml", ".yml")
CLASSIFIER = "classifier"  # a folder's classifier is kept under this name, so no skill has it


class SkillFileError(InputError):
    """The fault of one file in a folder."""

    def __init__(self, message: str, path: Path | None = None) -> None:  # optional, to unpickle
        super().__init__(message)
        self.path = path


class Catalogue(dict[str, Skill]):
    """Skills by name. Each has been given the poses, shape and cycle that it takes from others."""

    def __init__(self, folder: Path | None = None, files: Iterable[Path] = ()) -> None:
        self.folder, own = folder, _read_skills(files)
        disabled = {path.stem for path in folder.glob("*.disabled")} if folder else set()
        # The user's come first, and so win where two skills would do.
        found = {n: both for n, both in (own | _shipped() | own).items() if n not in disabled}
        super().__init__((name, skill) for name, (_, skill) in found.items())
        self.files = {name: path for name, (path, _) in found.items()}
        self.own = [name for name in own if name in self]
        self.terrains: dict[str, Terrain] = {}  # the new types
        self._poses: dict[str, Pose] = {}
        for step in (self._collect, self._complete):
            for name in self:
                try:
                    step(name)
                except ValueError as error:
                    raise SkillFileError(
                        f"{self.files[name]}: {error}", self.files[name]
                    ) from error
        self.poses = load_poses().adding(self._poses)

    def __missing__(self, name: str) -> Skill:
        raise InputError(unknown_name("skill", name, self))

    def _collect(self, name: str) -> None:
        skill = self[name]
        for key, pose in skill.poses.items():
            if key in load_poses().by_name or self._poses.setdefault(key, pose) != pose:
                raise ValueError(f"poses: there is already a pose {key!r}; choose another name")
            load_poses().adding(self._poses).check_distinct()
        if (terrain := skill.terrain) and terrain.has_shape:
            mesh = terrain.mesh and str(self.files[name].parent / terrain.mesh)
            terrain = terrain.model_copy(update={"mesh": mesh})
            if self.terrains.setdefault(terrain.type, terrain) != terrain:
                raise ValueError(f"terrain: another skill gives {terrain.type!r} its shape already")

    def _complete(self, name: str) -> None:
        skill = self[name].model_copy(update={"poses": self._poses})
        named = {"start": skill.start, "end": skill.end}
        named |= {f"keyframes[{i}].pose": k.pose for i, k in enumerate(skill.keyframes) if k.pose}
        known = [*load_poses().by_name, *self._poses]
        for field, pose in named.items():
            if pose not in known:
                raise ValueError(f"{field}: {unknown_name('pose', pose, known)}")
        if skill.then and skill.then not in self:
            raise ValueError(f"then: {unknown_name('skill', skill.then, self)}")
        if skill.turn:
            gaits = {other: s.keyframes for other, s in self.items() if s.gait}
            if skill.turn.gait not in gaits:
                raise ValueError(f"turn: {unknown_name('gait', skill.turn.gait, gaits)}")
            skill = skill.model_copy(update={"keyframes": gaits[skill.turn.gait]})
        if skill.terrain and (shaped := self.terrains.get(skill.terrain.type)):
            if skill.terrain.height != shaped.height:
                raise ValueError(
                    f"terrain: {shaped.type!r} is drawn for a height of {shaped.height}"
                )
            skill = skill.model_copy(update={"terrain": shaped})
        self[name] = skill

    def policy_path(self, name: str) -> Path:
        """In the user's folder, unless the skill is a shipped one that has no policy there."""
        if self.folder and ((path := self.folder / f"{name}.onnx").exists() or name in self.own):
            return path
        return SHIPPED / f"{name}.onnx"

    def sources(self) -> list[Path]:
        """The user's files that a result depends on."""
        policies = self.folder.glob("*.onnx") if self.folder else ()
        meshes = [Path(terrain.mesh) for terrain in self.terrains.values() if terrain.mesh]
        return sorted([*self.files.values(), *policies, *meshes])

    def leaving(self, obstacle: str) -> str | None:
        """The skill that gets off an obstacle that no skill gets onto, if this is one."""
        entries = {
            name: skill.entry
            for name, skill in self.items()
            if skill.terrain and skill.entry and skill.terrain.type == obstacle
        }
        return next(iter(entries), None) if all(e.on_top for e in entries.values()) else None

    def before(self, name: str) -> list[str]:
        """The skills that `name` always follows."""
        return [other for other, skill in self.items() if skill.then == name]

    def first_step(self, name: str, pose: str) -> str | None:
        """The skill itself; or for an obstacle ahead, the one from `pose` to its start."""
        skill = self[name]
        if skill.start == pose:
            return name
        step = self.starting_in(pose, "transition")
        ahead = skill.kind == "terrain" and skill.entry and skill.entry.edge == "near"
        return step if step and ahead and self[step].end == skill.start else None

    def starting_in(self, pose: str, kind: str) -> str | None:
        """The skill of this kind that begins in `pose`, if there is one.

        Of several, a user's comes first; then the quickest gait, or the way to standing.
        """

        def rank(name: str) -> tuple[bool, float, bool]:
            gait = self[name].gait
            return name not in self.own, -gait.cruise if gait else 0.0, self[name].end != "standing"

        found = [name for name, skill in self.items() if (skill.start, skill.kind) == (pose, kind)]
        return min(found, key=rank, default=None)


def load_catalogue(folder: Path | str | None = None) -> Catalogue:
    """The shipped skills, with those in `folder` added or put in their place."""
    if not folder:
        return Catalogue()
    if not (path := Path(folder).expanduser()).is_dir():
        raise InputError(f"{folder}: no such folder; expected one with NAME.yaml and NAME.onnx")
    return Catalogue(path, _yaml_files(path))


def load_around(path: Path) -> tuple[Catalogue, list[str]]:
    """For work on one file: its folder less the broken drafts, and what is wrong with those.

    Where two files clash, `path` is the one that stays. It need not exist yet.
    """
    files = sorted(_yaml_files(path.parent), key=lambda file: file != path)
    left_out: list[str] = []
    while True:
        try:
            return Catalogue(path.parent, files), left_out
        except SkillFileError as error:
            if error.path == path or error.path not in files:
                notes = (f"Left out {problem}" for problem in left_out)
                raise InputError(". ".join([str(error), *notes])) from error
            files.remove(error.path)
            left_out.append(str(error))


@cache
def _shipped() -> dict[str, tuple[Path, Skill]]:
    return _read_skills(_yaml_files(SHIPPED))


def _yaml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)


def _read_skills(files: Iterable[Path]) -> dict[str, tuple[Path, Skill]]:
    skills: dict[str, tuple[Path, Skill]] = {}
    for path in files:
        try:
            data = parse_yaml(path)
            if isinstance(data, dict) and "obstacles" in data:  # a course
                continue
            if path.stem in (CLASSIFIER, *skills):
                raise InputError(f"{path}: the name {path.stem!r} is taken; rename the file")
            skills[path.stem] = path, validate(data, Skill, str(path))
        except InputError as error:
            raise SkillFileError(str(error), path) from error
    return skills
