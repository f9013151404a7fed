"""No test runs on Windows or macOS, so the source is held against what typeshed says that they lack."""

import ast
import re
from functools import cache
from pathlib import Path

import mypy
import pytest

TOP = Path(__file__).parents[1]
LINUX = r"sandbox/(bubblewrap|devices|landlock|seccomp|usage|warden/\w+|remote/agent)\.py"
UNIX = rf"{LINUX}|sandbox/(seatbelt|keeper)\.py"
MODULES = ("os", "signal", "select", "socket", "time", "fcntl", "resource", "pwd", "grp", "termios")
# Only the local back ends call these.
FOR_BACK_ENDS = {"sandbox/process.py: os.memfd_create", "sandbox/process.py: os.set_blocking"}


@cache
def names(module, platform):
    """What the module offers there. A condition on anything but the platform counts as true."""
    stubs = Path(mypy.__file__).parent / "typeshed/stdlib"
    stub = next(path for path in (stubs / f"{module}.pyi", stubs / module / "__init__.pyi") if path.exists())
    system = type("sys", (), {"platform": platform, "version_info": (3, 11)})
    found, pending = set(), list(ast.parse(stub.read_text()).body)
    for node in pending:
        if isinstance(node, ast.If):
            pending += node.body if eval(ast.unparse(node.test), {"sys": system}) else node.orelse
        elif isinstance(node, ast.ImportFrom):
            found |= {alias.name for alias in node.names}
        else:
            found.add(getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", None))
    return found


def lacking(path, text, platform, elsewhere):
    """The names that a file uses and the platform lacks, and the modules for other systems that it imports."""
    # A long string is a script for the sandbox, and a block under a test of the platform is meant for it.
    text = re.sub(r'(?s:""".*?""")|(?m:^( *)if sys\.platform.*\n(?:\1 .*\n)+)', "", text)
    used = set(re.findall(rf"(?<![\w.])({'|'.join(MODULES)})\.(\w+)", text))
    for module, name in used:
        if (
            name in names(module, "linux") - names(module, platform)
            and f'hasattr({module}, "{name}")' not in text
        ):
            yield f"{path}: {module}.{name}"
    for dots, module in re.findall(r"^from (\.+)([\w.]+) import", text, re.MULTILINE):
        if re.fullmatch(elsewhere, f"{path.parents[len(dots) - 1] / module.replace('.', '/')}.py"):
            yield f"{path}: {module}"


@pytest.mark.parametrize(
    ("platform", "elsewhere"), [("win32", UNIX), ("darwin", LINUX)], ids=["windows", "macos"]
)
def test_nothing_is_used_that_the_system_lacks(platform, elsewhere):
    folders = ("agents", "apps", "core", "graphs", "prompts", "sandbox", "tools")
    paths = [file.relative_to(TOP) for folder in folders for file in (TOP / folder).rglob("*.py")]
    ours = [path for path in paths if "guest" not in path.parts and not re.fullmatch(elsewhere, str(path))]
    found = {use for path in ours for use in lacking(path, (TOP / path).read_text(), platform, elsewhere)}
    assert found - FOR_BACK_ENDS == set()


def test_the_check_can_fail():
    text = "from ..sandbox.usage import excess\nos.killpg(1, signal.SIGTERM)"
    assert list(lacking(Path("core/a.py"), text, "win32", UNIX)) == [
        "core/a.py: os.killpg",
        "core/a.py: sandbox.usage",
    ]
