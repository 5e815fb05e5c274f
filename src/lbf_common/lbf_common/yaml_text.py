"""YAML 1.2 as plain data. ruamel.yaml parses it; this module bounds it and gives it its types."""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from lbf_common.errors import InputError

MAX_DEPTH = 50
MAX_SIZE = 4_000_000  # characters with every alias written out, and VALUE_SIZE more for each value
VALUE_SIZE = 10
MAX_DIGITS = 100
TAG = "tag:yaml.org,2002:"
WAS_TEXT = re.compile(r"[eEo]|^[-+]?0[\d_]|^[-+]\.")  # finds every number that YAML 1.1 has not


class Numeral(float):
    """Such as 1e3 or 08: a number, but files written as YAML 1.1 have these bare as names."""

    text: str


class _Resolver(VersionedResolver):
    processing_version = (1, 2)  # whatever a file declares, so that 045 is never octal


def _library() -> YAML:
    yaml = YAML(typ="safe", pure=True)  # its C parser refuses `{name: a:b}`, and has no max_depth
    yaml.Resolver, yaml.max_depth = _Resolver, MAX_DEPTH
    yaml.composer.warn_double_anchors = False
    return yaml


def parse_events(text: str) -> Iterator[Any]:
    """The parser's events, which know their places in `text`."""
    return _library().parse(text)


def load_yaml(text: str | bytes, source: str) -> Any:
    """Keys and dates are text, and a key with nothing after it holds `{}`. `source` is named in
    any InputError.
    """
    try:
        root = _library().compose(text)
        return root and _Builder().build(root, 0)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        pasted = "\xa0".encode() in (text.encode() if isinstance(text, str) else text)
        hint = "; the file has no-break spaces, as from a web page: retype them" * pasted
        raise InputError(f"{source}: {line}{_explain(error)}{hint}") from error
    except YAMLError as error:
        raise InputError(f"{source}: not text that YAML can read; save it as UTF-8") from error
    except (AssertionError, OverflowError, ValueError) as error:  # such as `%YAML 1.3` or "\U99"
        raise InputError(f"{source}: not YAML 1.2: {error}") from error


def _explain(error: MarkedYAMLError) -> str:
    if isinstance(error, MaxDepthExceededError):
        return f"nested more than {MAX_DEPTH} deep"
    if "'\\t'" in error.problem:
        return "YAML takes no tab here; use spaces"
    if error.context and error.context_mark:
        return f"{error.problem} ({error.context}, from line {error.context_mark.line + 1})"
    return error.problem


class _Builder:
    """Counts an alias as what it stands for, so nothing later has more than MAX_SIZE to walk."""

    def __init__(self) -> None:
        self._size = 0
        self._built: dict[tuple[Node, int], tuple[Any, int]] = {}  # value and size
        self._constructor = _library().constructor

    def build(self, node: Node, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise _refusal(node, f"its aliases (*name) nest it more than {MAX_DEPTH} deep")
        before = self._size
        if (node, depth) not in self._built:
            value = self._value(node, depth + 1)
            self._built[node, depth] = value, self._size - before + VALUE_SIZE + len(node.value)
        value, size = self._built[node, depth]
        self._size = before + size
        if self._size > MAX_SIZE:
            raise _refusal(node, "too large once its aliases (*name) are written out; use fewer")
        return value

    def _value(self, node: Node, depth: int) -> Any:
        if isinstance(node, ScalarNode):
            return self._scalar(node)
        if isinstance(node, MappingNode):
            return self._mapping(node, depth)
        return [self.build(item, depth) for item in node.value]

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise _refusal(key, "a key is a plain name, with no brackets round it")
            blank = not value.value and value.tag == f"{TAG}null"
            name = key.value.removesuffix(":") if blank else key.value  # ruamel, for `{feet:}`
            if name in own:
                raise _refusal(key, f"{name!r:.60} is given twice; remove one")
            self._size += len(name)
            own[name] = {} if blank else self.build(value, depth)
        merged: dict[str, Any] = {}
        bases = own.pop("<<", [])
        for base in reversed(bases) if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise _refusal(node, "`<<` takes a mapping, or a list of them")
            merged |= base
        return merged | own

    def _scalar(self, node: ScalarNode) -> Any:
        kind, text = str(node.tag).removeprefix(TAG), node.value
        if kind not in ("str", "timestamp", "value", "merge", "null", "bool", "int", "float"):
            raise _refusal(node, f"the tag {node.tag} means nothing here; remove it")
        if kind not in ("null", "bool", "int", "float") or len(text) > MAX_DIGITS:
            return text
        try:
            value = getattr(self._constructor, f"construct_yaml_{kind}")(node)
        except (LookupError, ValueError):  # `-_` has a number's pattern
            return text
        if kind in ("int", "float") and WAS_TEXT.search(text):
            value = Numeral(value)
            value.text = text
        return value


def _refusal(node: Node, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
