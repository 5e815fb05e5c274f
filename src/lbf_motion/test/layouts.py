"""Skill files laid out at random, in the many ways that YAML allows."""

import json

KEYS = {
    "name": ["rest", "a # b", "- 1", "é, [x]", "1e3", "two words", "null"],
    "pose": ["standing"],
    "joints": [{"knee": -0.5}, {"left_shoulder_pitch": -1.0, "neck_yaw": 0.25}, {}],
    "torso": [{"x": -0.01, "z": 0.3}, {"pitch_deg": 10}],
    "feet": [{}, {"x": -0.02, "loose": True}],
    "left_hand": [{}, {"x": -0.02, "loose": True}],
}


def draw_keys(rng):
    return {key: rng.choice(values) for key, values in KEYS.items() if rng.random() < 0.45}


def draw_skill(rng):
    keyframes = [shuffled(rng, {"time": i, **draw_keys(rng)}) for i in range(rng.randint(2, 5))]
    skill = {"version": 1, "kind": "manual", "start": "standing", "end": "standing"}
    skill |= {"training": {"residual": ["leg", "arm"], "set": {"a": {"knee": -0.5}}}}
    return shuffled(rng, skill | {"keyframes": keyframes})


def shuffled(rng, data):
    return dict(rng.sample(list(data.items()), len(data)))


class Typist:
    def __init__(self, rng, anchors):
        self.rng, self.anchors, self.comments = rng, [] if anchors else None, 0
        self.flowing = rng.choice([0, 0.3, 0.3, 0.9])

    def file(self, data):
        rng = self.rng
        text = rng.choice(["", "", "---\n", "%YAML 1.2\n---\n", "# - a: b\n\n"])
        margin = rng.choice([0, 0, 2])
        if rng.random() < self.flowing / 2:
            text += self.flow(data, 0)
        else:
            text += " " * margin + self.block(data, margin)
        text += rng.choice(["", "\n", "\n\n", "\n...\n", "\n# the end"])
        text = text.replace("\n", rng.choice(["\n", "\n", "\r\n", "\r"]))
        encoding = rng.choice(["utf-8"] * 4 + ["utf-8-sig", "utf-16"])
        return text.encode(encoding)

    def comment(self):
        self.comments += 1
        return f"# c{self.comments}c, - {{x: *y}}"

    def line_break(self, indent):
        rng, margin = self.rng, "\n" + " " * indent
        trail = rng.choice(["", "", "", " ", "  " + self.comment()])
        return trail + rng.choice(["", "", "", "\n", margin + self.comment()]) + margin

    def space(self, indent):
        return self.line_break(indent) if self.rng.random() < 0.15 else " "

    def linked(self, data, write):
        """Perhaps an alias of an equal value, or this one with an anchor."""
        if self.anchors is None or self.rng.random() < 0.5:
            return write("")
        for i, earlier in enumerate(self.anchors):
            if earlier is not None and earlier == data and type(earlier) is type(data):
                return f" *a{i} "
        index = len(self.anchors)
        self.anchors.append(None)
        text = write(f" &a{index}")
        self.anchors[index] = data
        return text

    def pairs(self, data):
        """Some keys may come from a merge."""
        pairs = list(data.items())
        if self.anchors is not None and len(pairs) > 1 and self.rng.random() < 0.2:
            merged = {k: v for k, v in pairs if k != "keyframes" and self.rng.random() < 0.5}
            pairs = [pair for pair in pairs if pair[0] not in merged]
            pairs.insert(self.rng.randint(0, len(pairs)), ("<<", merged))
        return pairs

    def flow(self, data, indent):
        rng = self.rng
        if not isinstance(data, dict | list):
            plain = str(data).replace(" ", "").isalpha() and data not in ("null", True)
            return data if plain and rng.random() < 0.7 else json.dumps(data, ensure_ascii=False)
        text, count = "", 0
        for key, value in self.pairs(data) if isinstance(data, dict) else enumerate(data):
            text += rng.choice(["", "", "", self.space(indent)]) + "," if count else ""
            text += self.space(indent) if count or rng.random() < 0.2 else ""
            count += 1
            if isinstance(data, dict):
                text += f"{key}:" if key == "<<" or rng.random() < 0.8 else f'"{key}":'
                if value == {} and key != "<<" and rng.random() < 0.3:
                    text += " "
                    continue
            text += self.linked(
                value, lambda anchor, v=value: anchor + self.space(indent) + self.flow(v, indent)
            )
        text += rng.choice(["", "", ",", self.space(indent)]) if count else ""
        return f"{{{text}}}" if isinstance(data, dict) else f"[{text}]"

    def block(self, data, indent):
        text = ""
        for key, value in self.pairs(data) if isinstance(data, dict) else enumerate(data):
            text += self.line_break(indent) if text else ""
            if isinstance(data, list):
                text += "-"
            elif key != "<<" and self.rng.random() < 0.03:
                text += f"? {key}{self.line_break(indent)}:"
            else:
                text += f"{key}:"
            text += self.linked(value, lambda a, v=value: a + self.nested(v, indent, data, a))
        return text

    def nested(self, value, indent, parent, anchor):
        rng = self.rng
        if value == {} and rng.random() < 0.5:
            return ""
        if value == "two words" and rng.random() < 0.5:
            margin = "\n" + " " * (indent + 2)
            return f" >-{margin}two{margin}words\n"
        if not (value and isinstance(value, dict | list)) or rng.random() < self.flowing:
            return self.space(indent + 1) + self.flow(value, indent + 1)
        if isinstance(parent, list) and not anchor and rng.random() < 0.8:
            return " " + self.block(value, indent + 2)
        indent += rng.choice([0, 2, 4] if isinstance(value, list) else [1, 2, 4])
        return self.line_break(indent) + self.block(value, indent)
