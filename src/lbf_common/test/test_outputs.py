import errno
import json
import os
import subprocess
import sys

import pytest

from lbf_common.errors import InputError, OutputError
from lbf_common.files import check_output, check_result, lock_folder, write_atomic, write_json


def test_the_content_is_on_disk_before_it_takes_the_name(tmp_path, monkeypatch):
    path, synced = tmp_path / ("n" * 255), []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    write_atomic(path, b"new")
    assert synced == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


@pytest.mark.parametrize(("code", "cure"), [(errno.ENOSPC, "free some"), (errno.EROFS, "another")])
def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch, code, cure):
    def fail(_):
        raise OSError(code, os.strerror(code))

    write_atomic(path := tmp_path / "report.json", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OutputError, match=rf"report\.json: .*{os.strerror(code)}.*{cure}"):
        write_atomic(path, b"new")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


def test_a_link_and_the_mode_are_kept(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


def test_an_output_is_never_an_input(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="already uses"):
        check_output(tmp_path / "link/a.json", [tmp_path / "a.json"])


def test_a_result_replaces_only_a_result(tmp_path):
    theirs = {
        "get_down.yaml": "kind: manual",
        "walk.ONNX": "",
        "course": "obstacles: [{type: wall}]",
        "course.json": json.dumps({"version": 1, "obstacles": [{"type": "wall"}]}),
    }
    for name, text in theirs.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.png").symlink_to("get_down.yaml")
    for name in (*theirs, "link.png", "would_be_a_skill.yaml"):
        with pytest.raises(InputError, match=name):
            check_result(tmp_path / name)

    write_json(tmp_path / "report", {"version": 1, "finished": True, "obstacles": []})
    (tmp_path / "empty").touch()
    (tmp_path / "run.mp4").write_bytes(b"\0\xff")
    for name in ("report", "empty", "run.mp4", "folder/new.json"):
        check_result(tmp_path / name)
    assert (tmp_path / "folder").is_dir()


def test_a_locked_folder_is_refused_until_its_holder_dies(tmp_path):
    script = (
        "import sys, pathlib, lbf_common.files as files\n"
        "with files.lock_folder(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, folder := tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="another lbf command"), lock_folder(folder):
            pass
        holder.kill()
    for _ in range(2):
        with lock_folder(folder):
            assert not list(folder.iterdir())
