"""`nox` runs the usual checks; `nox -s NAME` runs one session."""

import os
import runpy
import shutil
from pathlib import Path

import nox

nox.options.sessions = ["check"]
nox.options.reuse_venv = "yes"
nox.options.default_venv_backend = "venv"

_DEV_TOOLS = nox.project.load_toml("pyproject.toml")["project"]["optional-dependencies"]["dev"]
_SERVERS = Path("tests/servers")
_WINE = "tests/windows/wine.py"
_STYLE = ("ruff", "check")
_FORMAT = ("ruff", "format", "--check")
_TYPES = ("mypy",)
_LAYERS = ("lint-imports", "--no-cache")
_FRESHNESS = ("notewright", "generate", "--check")
# Where Windows differs most. `-k` finds these words in the names of files, tests and markers.
_QUICK_ON_WINDOWS = (
    "windows",
    "test_file.py",
    "test_file_",
    "test_crashes",
    "test_transaction",
    "test_cli",
)


def _install(session: nox.Session, extras: str = "test") -> None:
    """As users get it: from a wheel, not from the checkout. pip builds it anew each time."""
    session.install(f".[{extras}]")


def _install_servers(session: nox.Session) -> None:
    if shutil.which("npm"):
        with session.chdir(_SERVERS):
            flags = ("--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
            session.run("npm", "install", *flags, external=True)
    else:
        session.warn("npm is missing, so the tests against real MCP servers will be skipped")


def _install_under_wine(session: nox.Session) -> tuple[str, ...]:
    """Install the wheel into a Windows CPython, and return the command that runs that."""
    wine = runpy.run_path(_WINE)
    if reason := wine["why_unsupported"]():
        session.skip(reason)
    python = ("python", _WINE, str(session.cache_dir / "wine"))
    session.run(*python, "-m", "ensurepip", silent=True)

    # Linux's pip fetches the wheels, as it has this machine's index settings. It takes itself
    # for the target, so what only Windows needs is named.
    wheels = session.cache_dir / "windows-wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    session.run("pip", "wheel", "--no-deps", "--wheel-dir", wheels, ".", silent=True)
    (wheel,) = wheels.iterdir()
    target = ("--platform=win_amd64", f"--python-version={wine['PYTHON_VERSION']}")
    download = ("pip", "download", *target, "--only-binary=:all:", "--dest", wheels)
    session.run(*download, f"{wheel}[test]", "colorama", "pywin32", silent=True)

    source = ("--no-index", "--find-links", os.path.relpath(wheels))
    install = (*python, "-m", "pip", "--isolated", "install", *source)
    session.run(*install, "--force-reinstall", "--no-deps", "notewright", silent=True)
    session.run(*install, "notewright[test]", silent=True)
    return python


def _pytest(session: nox.Session, *flags: str) -> None:
    # Many tests run pytest in turn. Without bytecode, each such run rewrites all of its plugins.
    with_bytecode = {"PYTHONDONTWRITEBYTECODE": None}
    on_every_core = ("-n", "auto", "--dist", "worksteal")
    session.run("pytest", *on_every_core, *flags, *session.posargs, env=with_bytecode)


def _run_tests(session: nox.Session, *flags: str) -> None:
    _install_servers(session)
    session.run("python", "tests/embedding_model.py")
    _pytest(session, "-rs", *flags)


@nox.session
def check(session: nox.Session) -> None:
    """Run the static checks and all but the slow tests. `-- -m slow` runs those instead."""
    _install(session, "dev")
    for command in (_STYLE, _FORMAT, _TYPES, _LAYERS, _FRESHNESS):
        session.run(*command)
    _run_tests(session, "-m", "not slow")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, the slow and the generated ones included."""
    _install(session, "meaning,test")
    _run_tests(session)


@nox.session(name="every-backend")
def every_backend(session: nox.Session) -> None:
    """Run every pack's generated tests on every backend."""
    _install(session)
    _install_servers(session)
    _pytest(session, "-m", "every_backend")


@nox.session
def windows(session: nox.Session) -> None:
    """Run the tests on Windows CPython, under Wine."""
    python = _install_under_wine(session)
    session.run(*python, "-m", "pytest", "-rsfE", *session.posargs)


@nox.session(name="windows-quick")
def windows_quick(session: nox.Session) -> None:
    """Run, under Wine, the tests of files, locks, crashes and the command line."""
    python = _install_under_wine(session)
    chosen = " or ".join(_QUICK_ON_WINDOWS)
    session.run(*python, "-m", "pytest", "-rsfE", "-k", chosen, "tests", *session.posargs)


@nox.session(venv_backend="none")
def servers(session: nox.Session) -> None:
    """Install the MCP servers that the backend tests start."""
    _install_servers(session)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code."""
    session.install(*(tool for tool in _DEV_TOOLS if tool.startswith("ruff")))
    session.run(*_STYLE)
    session.run(*_FORMAT)


@nox.session
def types(session: nox.Session) -> None:
    """Run mypy --strict on the source and the generated code."""
    session.install("-e", ".[dev]")
    session.run(*_TYPES)


@nox.session
def imports(session: nox.Session) -> None:
    """Check the layers, as pyproject.toml declares them."""
    session.install("-e", ".", *(tool for tool in _DEV_TOOLS if tool.startswith("import-linter")))
    session.run(*_LAYERS)


@nox.session
def generate(session: nox.Session) -> None:
    """Turn spec/ into generated/."""
    session.install("-e", ".")
    session.run("notewright", "generate")


@nox.session(name="check-generated")
def check_generated(session: nox.Session) -> None:
    """Fail if generated/ is not what spec/ gives."""
    session.install("-e", ".")
    session.run(*_FRESHNESS)


@nox.session
def picture(session: nox.Session) -> None:
    """Draw the README's picture from a run of the demo."""
    session.install("-e", ".")
    session.run("python", "docs/draw_demo.py")


@nox.session
def bench(session: nox.Session) -> None:
    """Print each benchmark's ratio beside its target. `-- NAME` picks bench_NAME.py.

    Flags after that, such as `--large`, go to the script.
    """
    _install(session, "meaning,test")
    _install_servers(session)
    flags = [word for word in session.posargs if word.startswith("--")]
    for name in [word for word in session.posargs if word not in flags] or ["*"]:
        for script in sorted(Path("tests/benchmarks").glob(f"bench_{name}.py")):
            session.run("python", str(script), *flags)


@nox.session
def peers(session: nox.Session) -> None:
    """Time other tools beside ours, on the jobs that they share. Optional, and not part of CI."""
    _install(session)
    _install_servers(session)
    session.install("headless-vault-kit")
    if "--obsidiantools" in session.posargs:
        session.install("obsidiantools")
    session.run("python", "tests/benchmarks/peers.py", *session.posargs)
