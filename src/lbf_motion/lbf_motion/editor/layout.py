"""Where each value of a YAML file stands in its text, as ruamel.yaml's parser reports it.

That library's own round trip changes indents, line breaks and line ends. Its positions are exact.
"""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml import events

from lbf_common.yaml_text import parse_events

COMMENT = r"#[^\r\n\x85\u2028\u2029]*"
GAP = rf"(?:\s|{COMMENT})*+"
LEAD = re.compile(GAP)
COLON = re.compile(rf"(?:{GAP}:(?=[\s,\]}}]|$))?")
ENDING = re.compile(rf"(?:({GAP})(,))?([ \t]*{COMMENT})?")


class Link(NamedTuple):
    """An anchor (`&name`), or an alias (`*name`) of it."""

    name: str
    anchored: "Node"
    is_alias: bool


class Entry(NamedTuple):
    """A key with its value, or an item of a list with its dash."""

    key: str | int
    value: "Node | None"  # None where it cannot be replaced apart from its key
    links: list[Link]
    lead: str  # the white space and comments before it
    start: int
    end: int
    before_comma: str
    comma: str
    trail: str  # the comment that ends its line


@dataclass(eq=False)
class Node:
    data: Any
    start: int
    end: int
    anchor: str = ""
    word: str = ""  # of a scalar
    flow: bool = True  # in brackets, rather than by indentation
    opening: str = ""  # all before the first entry
    closing: str = ""  # and after the last one's trail
    entries: list[Entry] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)  # within it, in order


def lay_out(text: str, data: Any) -> Node:
    """`data` is what `load_yaml` makes of `text`."""
    return _Reader(text).node(data)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._anchored = text, dict[str, Node]()
        kinds = events.NodeEvent, events.CollectionEndEvent
        self._events = [event for event in parse_events(text) if isinstance(event, kinds)][::-1]

    def node(self, data: Any) -> Node:
        event: Any = self._events.pop()
        start, end = event.start_mark.index, event.end_mark.index
        node = Node(data, start, start + len(self._text[start:end].rstrip()))
        if isinstance(event, events.AliasEvent):
            anchored = self._anchored[event.anchor]
            node.word, node.links = anchored.word, [Link(event.anchor, anchored, True)]
            return node
        if event.anchor:
            node.anchor, node.links = event.anchor, [Link(event.anchor, node, False)]
            self._anchored[event.anchor] = node
        if isinstance(event, events.ScalarEvent):
            node.word = event.value
        else:
            self._fill(node, event)
        return node

    def _fill(self, node: Node, event: Any) -> None:
        text, at = self._text, event.end_mark.index
        is_list, node.flow = isinstance(event, events.SequenceStartEvent), bool(event.flow_style)
        bracketed = node.flow and text[at - 1] == "{["[is_list]
        if is_list and not node.flow:  # the event may end before the first dash, or after it
            at -= text[at] != "-"
        while not isinstance(self._events[-1], events.CollectionEndEvent):
            start = _match(LEAD, text, at).end()
            key, value, links, end = self._item(node) if is_list else self._pair(node)
            ending = _match(ENDING, text, end)
            node.entries.append(
                Entry(key, value, links, text[at:start], start, end, *ending.groups(""))
            )
            node.links += links
            at = ending.end()
        closed = self._events.pop().end_mark.index
        node.end = closed if bracketed else at
        if node.entries:
            node.opening = text[node.start : node.entries[0].start]
            node.closing = text[at : node.end]
        if node.flow and not bracketed:  # a lone pair in a list: [time: 0, time: 1]
            node.end = node.entries.pop().end

    def _item(self, parent: Node) -> tuple[str | int, Node | None, list[Link], int]:
        index = len(parent.entries)
        value = self.node(parent.data and parent.data[index])
        return index, value, value.links, value.end

    def _pair(self, parent: Node) -> tuple[str | int, Node | None, list[Link], int]:
        key = self.node(None)
        name = key.word.removesuffix(":")  # as the parser has `{feet:}`
        value = self.node((parent.data or {}).get(name))  # there are none for what `<<` merges
        if value.start == value.end:  # left blank, and then its position is wrong
            return name, None, key.links, _match(COLON, self._text, key.end).end()
        whole = bool(key.links) or name == "<<"
        return name, None if whole else value, key.links + value.links, value.end


def _match(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    found = pattern.match(text, at)
    assert found  # each of ours may match nothing
    return found
