"""The library knows nothing of the command line, and the command line only its public names."""

import ast
import subprocess
import sys

import sepset
from conftest import ROOT


def nodes_in(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    return [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def imports_in(folder):
    nodes = nodes_in(folder)
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return plain | {f"{node.module}.{alias.name}" for node in froms for alias in node.names}


def test_the_library_neither_prints_nor_imports_the_interface():
    assert not {name.split(".")[0] for name in imports_in("core")} & {"click", "rich", "sepset_cli"}
    assert "print" not in {node.id for node in nodes_in("core") if isinstance(node, ast.Name)}


def test_the_command_line_uses_only_public_names():
    attributes = {ast.unparse(node) for node in nodes_in("cli") if isinstance(node, ast.Attribute)}
    used = {n.split(".")[1] for n in attributes | imports_in("cli") if n.startswith("sepset.")}
    assert used and used <= set(sepset.__all__)


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "sepset_cli", "--help"]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "scipy", "networkx", "rich", "pydot"}
