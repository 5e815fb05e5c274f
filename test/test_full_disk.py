"""A limit on the size of files stands in for a full disk: both fail a write half way."""

import os
import subprocess

from runs import LBF, TIMEOUT, UNCHECKED


def test_a_run_gives_its_verdict_and_keeps_the_old_files(tmp_path):
    old = {"run.json": b"{}", "run.mp4": b"an earlier video"}
    for name, content in old.items():
        (tmp_path / name).write_bytes(content)
    flags = ["--course", "chair", "--time-limit", "0.3", "--record", "bags"]
    ran = subprocess.run(
        ["prlimit", "--fsize=100", *LBF, "sim", *flags, "--json", "run.json", "--video", "run.mp4"],
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        cwd=tmp_path,
        env=os.environ | UNCHECKED | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "NOT FINISHED: the time limit" in ran.stdout, ran.stderr
    assert ran.returncode == 2
    assert "Traceback" not in ran.stderr
    assert "The recording ends early" in ran.stderr
    assert all(f"{name}: " in ran.stderr.splitlines()[-1] for name in old)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == old
