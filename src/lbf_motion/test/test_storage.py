"""The editor loses no work, and leaves no litter."""

import errno
import os
from pathlib import Path

import pytest
from editors import WAVE, files_in, opened, reopened

from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_skills.catalogue import SHIPPED

RENAMED, THEIRS = WAVE.replace("tall", "mine"), WAVE + "# theirs\r\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "wave [1].yaml"


@pytest.fixture
def editing(path):
    editing = opened(path, WAVE)
    editing.rename("mine")
    return editing


def contents(editing):
    """Of every file that is left once it is closed."""
    editing.close()
    return sorted(files_in(editing.storage.path.parent).values())


def test_saving_keeps_line_ends_and_mode_and_follows_a_link(tmp_path, path):
    (target := tmp_path / "real.txt").write_bytes(WAVE.encode())
    target.chmod(0o640)
    path.symlink_to(target)
    editing = opened(path)
    editing.rename("mine")
    assert editing.save() is None
    assert contents(editing) == [RENAMED, RENAMED]
    assert path.is_symlink() and target.stat().st_mode & 0o777 == 0o640


def test_unsaved_work_comes_back_whatever_the_files_times(editing, path):
    os.utime(editing.storage.draft, (0, 0))
    editing = reopened(editing)
    assert path.read_bytes() == WAVE.encode() and "restored" in editing.greeting
    editing.save()
    assert contents(editing) == [RENAMED]


@pytest.mark.parametrize("then", ["redo and save", "redo, reopen, redo and save", "edit and save"])
def test_a_draft_and_a_file_changed_since_both_survive(editing, path, then):
    path.write_bytes(THEIRS.encode())
    os.utime(path, (0, 0))
    editing = reopened(editing)
    assert not editing.unsaved and ".unsaved-" in editing.greeting
    if "edit" in then:
        editing.rename("again")
    else:
        editing.undo(-1)
    if "reopen" in then:
        (editing := reopened(editing)).undo(-1)
    editing.save()
    expected = {RENAMED, THEIRS.replace("tall", "again") if "edit" in then else THEIRS}
    assert set(contents(editing)) == expected


@pytest.mark.parametrize(
    ("draft", "said"),
    [(RENAMED, "Redo"), ("kind: [", "no longer fit"), (WAVE.replace("pose: s", "pose: x"), "fit")],
)
def test_a_draft_from_version_1_or_a_broken_one_is_kept(path, draft, said):
    path.with_name(f".{path.name}.draft").write_bytes(draft.encode())
    editing = opened(path, WAVE)
    assert said in editing.greeting
    editing.add()
    assert draft in contents(editing)


def test_saving_keeps_each_version_that_something_else_wrote_meanwhile(editing, path):
    for name in ("one", "two"):
        path.write_bytes((WAVE + f"# {name}").encode())
        editing.rename(name)
        assert editing.save().read_text().endswith(f"# {name}")
    assert len(contents(editing)) == 3


def test_saving_with_no_edit_leaves_a_newer_file_alone(editing, path):
    editing.undo()
    path.write_bytes(THEIRS.encode())
    editing.save()
    assert contents(editing) == [THEIRS]


@pytest.mark.parametrize("on_disk", [WAVE, THEIRS])
def test_a_failed_save_leaves_the_folder_as_it_was(editing, path, monkeypatch, on_disk):
    def replace(source, target, real=Path.replace):
        if target == path:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(source, target)

    path.write_bytes(on_disk.encode())
    before = files_in(path.parent)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="free some space"):
        patch.setattr(Path, "replace", replace)
        editing.save()
    assert editing.unsaved and files_in(path.parent) == before
    editing.save()
    assert set(contents(editing)) == {RENAMED, on_disk} - {WAVE}


def test_a_second_editor_is_refused_even_after_a_save_and_through_a_link(editing, path, capsys):
    editing.save()
    editing.add()
    (link := path.with_name("link.yaml")).symlink_to(path)
    before = files_in(path.parent)
    assert main(["motion", "edit", str(link)]) == 2
    assert "open in another editor" in capsys.readouterr().err
    assert files_in(path.parent) == before


def test_a_copy_that_cannot_be_edited_is_not_left_behind(tmp_path, capsys):
    assert main(["motion", "edit", str(tmp_path / "new/spin.yaml"), "--like", "rotate"]) == 2
    assert "a `turn` has no keyframes" in capsys.readouterr().err
    name = str(tmp_path / "classifier.yaml")  # which no skill may have
    assert main(["motion", "edit", name, "--like", str(SHIPPED / "get_up.yaml")]) == 2
    assert files_in(tmp_path) == {}
