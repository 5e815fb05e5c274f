"""The editor's hotkeys, and a script that mends two ways in which viser's page treats keys."""

from typing import Any

HOTKEYS: list[tuple[str, Any, Any]] = [
    ("Save", "S", "cmd/ctrl"),
    ("Undo", "Z", "cmd/ctrl"),
    ("Redo", "Z", "cmd/ctrl+shift"),
    ("Redo", "Y", "cmd/ctrl"),
]
SCRIPT = r"""
const isNumberBox = (element) => element.matches(".mantine-NumberInput-input");

// viser rewrites a half-typed number: "-0" becomes "0", and "1.0" becomes "1". So it is not told of
// those until the browser's own `change`, at Enter or when the box is left.
addEventListener("input", (event) => {
  const box = event.target;
  if (!isNumberBox(box)) return;
  const comma = box.value.indexOf(",");
  if (comma >= 0) box.setRangeText(".", comma, comma + 1, "end");
  const halfTyped = /^-?\d*\.?\d*$/.test(box.value) && String(Number(box.value)) != box.value;
  if (halfTyped) event.stopPropagation();
}, true);

addEventListener("keydown", (event) => {
  // It would refuse a key that is typed past the end of the text that it knows of.
  if (isNumberBox(event.target) && !/^Arrow(Up|Down)$/.test(event.key)) event.stopPropagation();
  // It ignores hotkeys while a field has the focus, and even a checkbox keeps the focus.
  const hotkey = (event.ctrlKey || event.metaKey) && /^[szy]$/i.test(event.key);
  if (hotkey && event.target.tagName == "INPUT") {
    event.preventDefault();
    event.stopImmediatePropagation();  // after a reconnection, this script has run twice
    event.target.blur();
    document.body.dispatchEvent(new KeyboardEvent("keydown", event));
  }
}, true);
"""
