import pkgutil
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import sepset
from sepset_cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Hypothesis also draws the constants that it finds in the modules imported so far. With all of
# them imported, a test's examples do not depend on which tests its worker happened to run before.
for module in pkgutil.walk_packages(sepset.__path__, "sepset."):
    import_module(module.name)

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def in_the_project(monkeypatch):
    """So that sample_data is found wherever pytest was started. To write files, use `folder`."""
    monkeypatch.chdir(ROOT)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, but for a copy of sample_data."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def cli(folder):
    """Runs a command line, and checks its exit status."""

    def run(line, status=0, stdin=None):
        done = CliRunner().invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def refused(cli):
    """Runs a command line that must exit 2 with one message and no result. Returns the message."""

    def run(line):
        done = cli(line, status=2)
        assert done.stdout == ""
        assert done.stderr.count("Error:") == 1
        return done.stderr

    return run
