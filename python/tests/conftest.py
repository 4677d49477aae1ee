import os
import subprocess
import sys
import textwrap

import pytest

import hone


@pytest.fixture(autouse=True)
def private_files(tmp_path, monkeypatch, tmp_path_factory):
    """Each test has a database of its own. They share compiled kernels."""
    monkeypatch.setenv("HONE_DB", str(tmp_path / "hone.db"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def opencl():
    if not any(device.backend == "opencl" for device in hone.devices()):
        pytest.skip("there is no OpenCL device")


@pytest.fixture
def run_script(tmp_path):
    def run(text, *words, **environment):
        (tmp_path / "script.py").write_text(textwrap.dedent(text))
        command = [sys.executable, "script.py", *words]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run
