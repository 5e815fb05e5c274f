"""A skill's file with edits to its keyframes. All that they leave alone keeps its bytes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruamel.yaml.reader import Reader

from lbf_common.files import validate
from lbf_common.yaml_text import load_yaml
from lbf_motion.editor.layout import Node, lay_out
from lbf_motion.editor.rewriting import Reordered, rewrite
from lbf_skills.keyframes import Interpolation, Keyframe
from lbf_skills.skill import Skill


@dataclass(frozen=True)
class Item:
    """One keyframe: as parsed, and as checked."""

    data: dict[str, Any]
    keyframe: Keyframe
    origin: int | None  # its index in the file as it was read

    @classmethod
    def of(cls, data: dict[str, Any], origin: int | None = None) -> "Item":
        return cls(data, validate(data, Keyframe, "keyframe"), origin)

    def rewritten(self, data: dict[str, Any]) -> "Item":
        return Item.of(data, self.origin)

    def delayed(self, seconds: float) -> "Item":
        return self.at(round(self.keyframe.time + seconds, 6)) if seconds else self

    def at(self, time: float) -> "Item":
        return self.rewritten(self.data | {"time": time})


@dataclass(frozen=True)
class Source:
    """The file as it was read."""

    text: str
    encoding: str
    root: Node
    skill: Skill


@dataclass(frozen=True)
class Document:
    source: Source
    items: tuple[Item, ...]
    interpolation: Interpolation

    @classmethod
    def read(cls, content: bytes, name: str) -> "Document":
        """`name` is for an InputError."""
        data = load_yaml(content, name)
        skill, encoding = validate(data, Skill, name), str(Reader(content).encoding)
        text = content.decode(encoding)
        items = (Item(data["keyframes"][i], k, i) for i, k in enumerate(skill.keyframes))
        source = Source(text, encoding, lay_out(text, data), skill)
        return cls(source, tuple(items), skill.interpolation)

    @property
    def keyframes(self) -> list[Keyframe]:
        return [item.keyframe for item in self.items]

    @property
    def data(self) -> dict[str, Any]:
        data = dict(self.source.root.data)
        data["keyframes"] = Reordered((i.data for i in self.items), (i.origin for i in self.items))
        if self.interpolation != self.source.skill.interpolation:
            return placed_after("end", data, "interpolation", self.interpolation)
        return data

    @cached_property
    def content(self) -> bytes:
        return rewrite(self.source.text, self.source.root, self.data).encode(self.source.encoding)


def placed_after(earlier: str, data: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """`data` with `key` set. If the file lacks that key, it is written after the `earlier` one."""
    return {earlier: data[earlier], key: value} | data | {key: value}
