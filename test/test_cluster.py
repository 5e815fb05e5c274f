import json
import os
import secrets
import subprocess
import sys
from tempfile import TemporaryDirectory

import pytest
from runs import ROOT

# The process namespace ends whatever Ray leaves running.
APART = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@pytest.mark.slow
@pytest.mark.thorough
def test_two_nodes_score_as_one_machine_does_though_a_worker_is_killed(tmp_path):
    if subprocess.run([*APART, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    private = {"RAY_USAGE_STATS_ENABLED": "0"}
    private |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    with TemporaryDirectory() as short:  # Ray's sockets need a short path
        command = [*APART, sys.executable, ROOT / "test/cluster.py", short]
        subprocess.run(command, cwd=tmp_path, env=os.environ | private, timeout=900, check=True)
    here, there, facts = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("here", "there", "facts")
    )
    assert here == there and here["skills"][0]["trials"] == 100
    assert facts == {"nodes": 2, "kept": True}
    assert (tmp_path / "runs/walk/walk.onnx").exists()
