"""What the command line imports, and that it needs only the library's public names."""

import re
import subprocess
import sys
from importlib.metadata import version

import sepset
from conftest import ROOT


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "sepset_cli", "--help"]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "scipy", "networkx", "rich", "pydot"}


def test_the_command_line_uses_only_public_names():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "cli").rglob("*.py"))
    used = set(re.findall(r"\bsepset\.(\w+)", source))
    assert used and used <= set(sepset.__all__)


def test_version(cli):
    assert cli("--version").stdout == f"sepset, version {version('sepset')}\n"
