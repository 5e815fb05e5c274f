"""A skill's file as text, so that whatever the editor has not changed stays as it was typed."""

import re
from dataclasses import dataclass
from itertools import pairwise
from textwrap import indent
from typing import Any

import yaml

from lbf_common.files import validate
from lbf_common.yaml_text import Numeral, compose, load_yaml
from lbf_skills.keyframes import Interpolation, Keyframe

WIDTH = 96  # characters, before indenting
COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    """One keyframe: as text, as parsed, and as checked."""

    text: str
    data: dict[str, Any]
    keyframe: Keyframe

    @classmethod
    def read(cls, text: str, data: dict[str, Any]) -> "Item":
        return cls(text, data, validate(data, Keyframe, "keyframe"))

    @classmethod
    def of(cls, data: dict[str, Any], comments: str = "") -> "Item":
        """On one line if that is short enough."""
        text = "- " + _dump(data, default_flow_style=True)
        if text.count("\n") > 1:
            text = _dump([data], default_flow_style=None)
        return cls.read(comments + text, data)

    def rewritten(self, data: dict[str, Any]) -> "Item":
        comments = "".join(f"{comment}\n" for comment in COMMENT.findall(self.text))
        return self if data == self.data else Item.of(data, comments)

    def at(self, time: float) -> "Item":
        return self.rewritten({**self.data, "time": round(time, 3)})


@dataclass(frozen=True)
class Document:
    head: str  # up to the line `keyframes:`
    opening: str  # that line
    items: tuple[Item, ...]
    tail: str
    margin: str  # before each keyframe's lines

    @classmethod
    def read(cls, text: str) -> "Document":
        """`text` holds a valid skill. One that cannot be cut into keyframes is laid out afresh."""
        root, data = compose(text), load_yaml(text, "the skill")
        key, listed = next(pair for pair in root.value if pair[0].value == "keyframes")
        if listed.flow_style or _has_anchor(root):
            keyframes = tuple(map(Item.of, data.pop("keyframes")))
            comments = "".join(f"{comment}\n" for comment in COMMENT.findall(text))
            return cls(
                comments + _dump(data, default_flow_style=None), "keyframes:\n", keyframes, "", "  "
            )
        lines, first = (text.rstrip("\n") + "\n").splitlines(keepends=True), key.start_mark.line + 1
        end = listed.end_mark.line if listed.end_mark.index < len(text) else len(lines)
        dashes = [i for i in range(first, end) if lines[i].lstrip().startswith("-")]
        cuts = [first, *(_with_comments(lines, i) for i in (*dashes[1:], end))]
        margin = lines[dashes[0]].partition("-")[0]
        texts = [
            "".join(line.removeprefix(margin) for line in lines[a:b]) for a, b in pairwise(cuts)
        ]
        items = tuple(map(Item.read, texts, data["keyframes"]))
        return cls(
            "".join(lines[: first - 1]), lines[first - 1], items, "".join(lines[cuts[-1] :]), margin
        )

    def interpolated(self, interpolation: Interpolation) -> "Document":
        head, tail = (re.sub(r"(?m)^ *interpolation *:.*\n", "", t) for t in (self.head, self.tail))
        line = indent(f"interpolation: {interpolation}\n", self.opening.partition("keyframes")[0])
        return Document(head + line, self.opening, self.items, tail, self.margin)

    def __str__(self) -> str:
        keyframes = indent("".join(item.text for item in self.items), self.margin)
        return self.head + self.opening + keyframes + self.tail


def _with_comments(lines: list[str], index: int) -> int:
    """Where the comments and blank lines just above a line begin."""
    while not (above := lines[index - 1].strip()) or above.startswith("#"):
        index -= 1
    return index


def _has_anchor(node: Any) -> bool:
    if isinstance(node, tuple):  # a key and its value
        return any(map(_has_anchor, node))
    return bool(node.anchor) or (isinstance(node.value, list) and any(map(_has_anchor, node.value)))


class _Dumper(yaml.SafeDumper):
    def as_typed(self, number: Numeral) -> yaml.ScalarNode:
        tag = self.resolve(yaml.ScalarNode, number.text, (True, False))
        return self.represent_scalar(tag, number.text)


_Dumper.add_representer(Numeral, _Dumper.as_typed)


def _dump(data: object, default_flow_style: bool | None) -> str:
    return yaml.dump(
        data,
        Dumper=_Dumper,
        sort_keys=False,
        width=WIDTH,
        allow_unicode=True,
        default_flow_style=default_flow_style,
    )
