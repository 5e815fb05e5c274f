"""Loading onnxruntime on a Jetson whose power mode has switched cores off."""

import sys

import pytest

from lbf_common import networks
from lbf_common.errors import InputError


@pytest.fixture
def computer(tmp_path, monkeypatch):
    def pretend(machine, online, package, version):
        (tmp_path / "online").write_text(f"{online}\n")
        (tmp_path / "present").write_text("0-7\n")
        (info := tmp_path / f"{package.replace('-', '_')}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
        monkeypatch.setattr(sys, "path", [str(tmp_path)])
        monkeypatch.setattr(networks, "CPUS", tmp_path)
        monkeypatch.setattr(networks.platform, "machine", lambda: machine)

    return pretend


@pytest.mark.parametrize("package", ["onnxruntime", "onnxruntime-gpu"])
def test_it_is_not_even_imported_where_it_would_abort(computer, package, tmp_path, monkeypatch):
    computer("aarch64", "0-3", package, "1.23.2")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # importing it now raises
    with pytest.raises(InputError, match=r"cores 0-3 of 0-7.*MAXN"):
        networks.open_network(tmp_path / "walk.onnx")


@pytest.mark.parametrize(
    ("machine", "online", "version"),
    [("aarch64", "0-7", "1.23.2"), ("aarch64", "0-3", "1.27.0"), ("x86_64", "0-3", "1.23.2")],
)
def test_other_computers_are_let_through(computer, machine, online, version):
    computer(machine, online, "onnxruntime", version)
    assert networks.check_cores() is None
