"""New data, written into a YAML file's old text. What has not changed stays as it was typed."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lbf_common.yaml_text import Numeral
from lbf_motion.editor.layout import COMMENT, Entry, Link, Node

WIDTH = 100  # characters, at which new text is wrapped
NEWLINE = re.compile(r"\r\n?|\n")
PLAIN = re.compile(r"(?!(?i:true|false|null)$)[^\W\d_]\w*")  # text that needs no quotes
GONE = object()


class Reordered(list[Any]):
    """A list whose items know their indices in the old one. A new item has None."""

    def __init__(self, items: Iterable[Any], origins: Iterable[int | None]) -> None:
        super().__init__(items)
        self.origins = list(origins)


class _Part(NamedTuple):
    key: str | None  # None in a list
    value: Any
    entry: Entry | None = None  # the old text, if there is any


def rewrite(text: str, root: Node, data: Any) -> str:
    writer = _Writer(text)
    writer.put(text[: root.start])
    writer.value(root, data)
    return "".join(writer.pieces) + text[root.end :]


class _Writer:
    def __init__(self, text: str) -> None:
        self._text, self.pieces, self._column = text, list[str](), 0
        self._newline = found[0] if (found := NEWLINE.search(text)) else "\n"
        self._intact: dict[str, Node] = {}  # the anchors so far that hold what they did

    def put(self, piece: str) -> None:
        self.pieces.append(piece)
        *earlier, line = NEWLINE.split(piece.removeprefix("\ufeff"))
        self._column = len(line) + (0 if earlier else self._column)

    def value(self, node: Node | None, data: Any) -> None:
        if node and data == node.data and self._keeps(node.links):
            return self.put(self._text[node.start : node.end])
        if node:
            self._intact.pop(node.anchor, None)
        if not isinstance(data, dict | list):
            return self.put(_flat(data))
        if not (node and node.entries):
            opening, closing = "{}" if isinstance(data, dict) else "[]"
            node = Node({}, 0, 0, opening=opening, closing=closing)
        parts = self._pairs(node, data) if isinstance(data, dict) else _items(node, data)
        return self._collection(node, parts)

    def _keeps(self, links: list[Link]) -> bool:
        """Whether text with these links means here what it did. If so, it must be written next."""
        intact = dict(self._intact)
        for name, anchored, is_alias in links:
            if is_alias and intact.get(name) is not anchored:
                return False
            intact[name] = anchored
        self._intact = intact
        return True

    def _pairs(self, node: Node, data: dict[str, Any]) -> list[_Part]:
        """Old keys keep their order. A new one follows the key that it follows in `data`."""
        parts = [_Part(str(e.key), data.get(str(e.key), GONE), e) for e in node.entries]
        keys, merged, at = [part.key for part in parts], {}, len(parts)
        if "<<" in keys and node.data.keys() <= data.keys():
            merge = node.entries[keys.index("<<")]
            if self._keeps(merge.links):  # which holds only if it comes first
                merged = node.data
                del parts[keys.index("<<")]
                parts.insert(0, _Part("<<", None, merge))
        for key, value in data.items():
            if key in keys:
                at = [part.key for part in parts].index(key) + 1
            elif merged.get(key, GONE) != value:
                parts.insert(at, _Part(key, value))
                at += 1
        return parts

    def _collection(self, node: Node, parts: list[_Part]) -> None:
        self.put(node.opening)
        next_line, in_comment = self._newline + " " * self._column, False
        begun, left = False, sum(part.value is not GONE for part in parts)
        last_comma = node.entries[-1].comma if node.entries else ""
        emptied = not (left or node.flow)
        for part in parts:
            entry = part.entry
            lead = self._lead(node, part, next_line)
            if entry and part.value is GONE:  # its comments stay
                for comment in re.findall(COMMENT, lead + entry.before_comma + entry.trail):
                    self.put((next_line if begun else " ") + comment)
                    begun = in_comment = True
                continue
            if in_comment and not NEWLINE.search(lead):
                lead = next_line
            self.put(lead if begun else lead.lstrip())
            self._entry(node, part)
            left -= 1
            comma = "," if left and node.flow else last_comma
            self.put(entry.before_comma + comma + entry.trail if entry else comma)
            begun, in_comment = True, bool(entry and entry.trail)
        closing = "{}" if emptied else node.closing
        if in_comment and closing and not NEWLINE.search(closing):
            self.put(next_line)
        self.put(closing)

    def _lead(self, node: Node, part: _Part, next_line: str) -> str:
        if part.entry and part.entry is not node.entries[0]:
            return part.entry.lead
        if part.value is GONE:
            return ""
        one_a_line = not node.flow or any(NEWLINE.search(e.lead) for e in node.entries[-1:])
        length = len(f" {part.key or ''}: {_flat(part.value)},")
        return next_line if one_a_line or self._column + length > WIDTH else " "

    def _entry(self, node: Node, part: _Part) -> None:
        key, value, entry = part
        if entry and entry.value:
            self.put(self._text[entry.start : entry.value.start])
            self.value(entry.value, value)
        elif entry and (key == "<<" or (value == node.data[key] and self._keeps(entry.links))):
            self.put(self._text[entry.start : entry.end])
        else:
            self.put(f"{_flat(key)}: " if key else "" if node.flow else "- ")
            self.value(None, value)


def _items(node: Node, data: list[Any]) -> list[_Part]:
    origins = data.origins if isinstance(data, Reordered) else range(len(data))
    entries: dict[int | None, Entry] = dict(enumerate(node.entries))
    return [_Part(None, item, entries.get(i)) for item, i in zip(data, origins, strict=True)]


def _flat(value: Any) -> str:
    """On one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Numeral):
        return value.text
    if isinstance(value, str) and PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
