"""However a file is laid out, an edit changes its own text and no other."""

import json
import random
import re
from dataclasses import replace

import pytest
import yaml
from layouts import Typist, draw_keys, draw_skill

from lbf_common.yaml_text import load_yaml
from lbf_motion.editor.document import Document, Item
from lbf_skills.catalogue import SHIPPED

HEAD = "version: 1\nkind: manual\nstart: standing\nend: standing\nkeyframes:"
SEEDS = range(100)


def read(content):
    return Document.read(content.encode() if isinstance(content, str) else content, "mine.yaml")


def text_of(document):
    return document.content.decode(document.source.encoding)


def edited(document, index, data):
    items = list(document.items)
    items[index] = items[index].rewritten(data)
    return replace(document, items=tuple(items))


def drawn(seed, anchors):
    rng = random.Random(seed)
    data = draw_skill(rng)
    content = Typist(rng, anchors).file(data)
    assert load_yaml(content, "drawn") == data
    return rng, content


def comments(text):
    return set(re.findall(r"c\d+c", text))


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_file_keeps_every_byte(path):
    if "keyframes:" in path.read_text():
        assert read(path.read_bytes()).content == path.read_bytes()


def test_an_edit_changes_only_that_keyframes_text():
    for seed in SEEDS:
        rng, content = drawn(seed, anchors=False)
        document = read(content)
        assert document.content == content, seed
        index = rng.randrange(len(document.items))
        changed = edited(document, index, {"time": index} | draw_keys(rng))
        assert load_yaml(changed.content, "edited") == changed.data, seed
        # The keyframe's extent, by another parser than the editor's.
        before, after = document.source.text, text_of(changed)
        root = yaml.compose(before)
        listed = next(value for key, value in root.value if key.value == "keyframes")
        marks = listed.value[index].start_mark, listed.value[index].end_mark
        head, tail = before[: marks[0].index], before[marks[1].index :]
        assert after.startswith(head) and after.endswith(tail), seed
        assert set(re.findall(r"\r\n?|\n", after)) <= set(re.findall(r"\r\n?|\n", before) or "\n")
        assert edited(changed, index, document.items[index].data).content == content, seed


@pytest.mark.parametrize("anchors", [False, True])
def test_any_run_of_edits_reads_back_as_it_was_made(anchors):
    for seed in SEEDS:
        rng, content = drawn(seed, anchors)
        document = read(content)
        assert document.content == content, seed
        items = list(document.items)
        for _ in range(rng.randint(1, 4)):
            i, kind = rng.randrange(len(items)), rng.randrange(5)
            if kind == 0:
                items.insert(i + 1, Item.of({"time": 9} | draw_keys(rng)))
            elif kind == 1 and len(items) > 2:
                del items[i]
            elif kind == 2:
                items[i], items[i - 1] = items[i - 1], items[i]
            else:
                keys = {k: v for k, v in items[i].data.items() if k == "time" or rng.random() < 0.7}
                items[i] = items[i].rewritten(keys | draw_keys(rng))
        interpolation = rng.choice(["smooth", "linear"])
        changed = replace(document, items=tuple(items), interpolation=interpolation)
        assert load_yaml(changed.content, f"seed {seed}") == changed.data, seed


def test_new_times_and_a_new_order_lose_no_comment():
    for seed in SEEDS:
        rng, content = drawn(seed, anchors=False)
        document = read(content)
        items = rng.sample(document.items, len(document.items))
        changed = replace(document, items=tuple(item.delayed(0.5) for item in items))
        assert comments(text_of(changed)) == comments(document.source.text), seed


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        (
            "\n- time: 0  # now\n  joints: {knee:\n    -1.0, hip_pitch: 045e-2}  # bent\n",
            {"time": 0, "name": "a #b", "joints": {"knee": 0.5, "hip_pitch": 0.45}, "feet": {}},
            '\n- time: 0  # now\n  name: "a #b"\n  joints: {knee:\n    0.5, hip_pitch: 045e-2}'
            "  # bent\n  feet: {}\n",
        ),
        (
            "\n- time: 0\n  # why\n  pose: standing  # how\n  feet:\n",
            {"time": 0, "feet": {"x": 0.1}},
            "\n- time: 0\n  # why\n  # how\n  feet: {x: 0.1}\n",
        ),
        (
            "\n- {time: 0, feet: &f {x: 0}, hands: *f}\n",
            {"time": 0, "feet": {"x": 0.1}, "hands": {"x": 0}},
            "\n- {time: 0, feet: &f {x: 0.1}, hands: {x: 0}}\n",
        ),
    ],
    ids=["values", "a key's comments", "an alias keeps its meaning"],
)
def test_an_edit_looks_as_if_it_were_typed(before, keys, after):
    document = edited(read(f"{HEAD}{before}- time: 1"), 0, keys)
    assert text_of(document) == f"{HEAD}{after}- time: 1"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + " [time: 0, time: 1]",
        HEAD + "\n- {time: 0, feet:}\n- {&t time: 1, feet}\n- {*t : 2}",
        json.dumps(yaml.safe_load(HEAD + " [{time: 0}, {time: 1}]"), separators=(",", ":")),
        "<<:\n " + HEAD.replace("\n", "\n ") + " [{time: 0}, {time: 1}]",
    ],
)
def test_the_oddest_layouts_can_be_edited(text):
    document = read(text)
    assert text_of(document) == text
    for index in (0, 1):
        changed = edited(document, index, {"time": index, "feet": {"x": 0.1}})
        assert read(changed.content).keyframes == changed.keyframes
