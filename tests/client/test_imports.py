"""The client stays light, and no modules import each other."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tests.support.processes import BIN
from tests.support.web import LAB

ROOT = Path(__file__).parents[2]
LIGHT = {"camoufox_client", "camoufoxctl", "msgspec", "platformdirs", "typing_extensions"}
SLOW_STDLIB = {"asyncio", "ssl", "subprocess", "logging", "http", "email", "json", "concurrent"}


def loaded_by(program, *words, env=None):
    """The top-level modules that a program adds to those of a bare interpreter."""
    script = (
        "import atexit, sys; bare = set(sys.modules)\n"
        "atexit.register(lambda: print(*set(sys.modules) - bare, file=sys.stderr))\n"
        f"{program}"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *words], env=env, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return {name.partition(".")[0] for name in done.stderr.split()}


def heavy(modules):
    assert "camoufox_client" in modules
    return modules - LIGHT - (sys.stdlib_module_names - SLOW_STDLIB)


def test_the_client_imports_nothing_heavy():
    assert heavy(loaded_by("import camoufox_client")) == set()


def test_a_read_from_the_command_line_imports_nothing_heavy(daemon):
    command = (BIN / "camoufoxctl").read_text()
    assert heavy(loaded_by(command, "read", f"{LAB}/static", env=daemon.env)) == set()


def test_the_async_client_brings_neither_the_daemon_nor_mcp():
    assert not loaded_by("import camoufox_client.aio") & {"camoufoxd", "mcp", "trio", "httpx"}


@pytest.fixture(scope="module")
def imports():
    """Each module of the project, with all that it imports anywhere in its file."""
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for root, pattern in ((ROOT, "camoufoxd/**/*.py"), (ROOT / "client", "**/*.py"))
        for file in root.glob(pattern)
    }
    found = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                found[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                found[module] |= {name if name in files else node.module for name in names}
    return found


def is_within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def test_no_modules_import_each_other(imports):
    assert "camoufoxd.daemon" in TopologicalSorter(imports).static_order()


def test_only_the_async_client_needs_anyio(imports):
    needs = {
        (module, name.partition(".")[0])
        for module, names in imports.items()
        for name in names
        if is_within(module, "camoufox_client")
    }
    beyond = {need for need in needs if need[1] not in LIGHT | sys.stdlib_module_names}
    assert beyond == {("camoufox_client.aio", "anyio")}


def test_folders_say_what_they_hold():
    for marker in (ROOT / "camoufoxd").rglob("__init__.py"):
        assert ast.get_docstring(ast.parse(marker.read_text())), marker
