"""Running the `obsidian` program, and finding the vault in the app that it talks to."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from notewright.errors import BackendError

_OUTPUT_BYTES = 2**20
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_START_UP_NOISE = re.compile(
    r"(?:\n|[\d-]{10} [\d:]{8} Loading .*\n|Your Obsidian installer is out of date.*\n)*"
)
_STILL_OPENING = 'Error: Command "'
_NOT_RUNNING = "unable to find Obsidian"
_PAUSE_SECONDS = 0.1  # the app is reported to lose and garble calls, so it is not hurried
_SET_UP = (
    "Start Obsidian (installer 1.12.7 or later), open the vault, and turn on Settings > General > "
    "Command line interface. Or use --backend file."
)


class NoAnswerError(BackendError):
    """The program ran, and it is not known what came of it."""


class NotRunningError(NoAnswerError):
    """There is no app, or no longer, so nothing more will come of the call."""


@dataclass(frozen=True)
class OpenVault:
    """`selector` makes a call reach the vault, whose folder the app spells as `base`."""

    version: str
    selector: Sequence[str]
    base: str


class Program:
    """The CLI, for one caller at a time."""

    def __init__(self, command: Sequence[str], root: Path, seconds: float) -> None:
        self.command, self.root, self.seconds = command, root, seconds
        self._rested_at = 0.0

    def run(self, *words: str) -> str:
        """What the program printed. It exits with 0 for most errors, so callers must read this."""
        time.sleep(max(0.0, self._rested_at - time.monotonic()))
        try:
            return self._run(words)
        finally:
            self._rested_at = time.monotonic() + _PAUSE_SECONDS

    def _run(self, words: Sequence[str]) -> str:
        # Files and not pipes: an app that this call launches would hold a pipe open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    [self._executable(), *self.command[1:], *words],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    cwd=self.root,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise BackendError(f"cannot run {self.command[0]}: {error}", hint=_SET_UP) from None
            try:
                status = process.wait(self.seconds)
            except BaseException as error:
                _kill(process)
                if isinstance(error, subprocess.TimeoutExpired):
                    message = f"Obsidian did not answer within {self.seconds:g} seconds"
                    raise NoAnswerError(message, hint=_SET_UP) from None
                raise
            output.seek(0)
            errors.seek(0)
            said = _text(output.read(_OUTPUT_BYTES))
            complaint = _text(errors.read(_OUTPUT_BYTES))
        if status != 0:
            message = f"{self.command[0]} ended with status {status}: {quoted(complaint or said)}"
            kind = NotRunningError if _NOT_RUNNING in complaint else NoAnswerError
            raise kind(message, hint=_SET_UP)
        return said

    def find_vault(self, name: str | None, *, wait_for_it: bool) -> OpenVault:
        """With `wait_for_it`, a vault that the app knows but has closed is asked again."""
        said = self.run("version")
        version = _VERSION.match(said)
        if not version:
            message = f"{self.command[0]} did not give Obsidian's version, but {quoted(said)}"
            raise BackendError(message, hint=_SET_UP)
        selector = [f"vault={name}"] if name else self._selector()
        base = self.run(*selector, "vault", "info=path")
        if base.startswith(_STILL_OPENING):
            if not wait_for_it:
                raise BackendError(f"Obsidian does not have {self.root} open", hint=_SET_UP)
            base = self.run(*selector, "vault", "info=path")
        if not self._is_root(base):
            raise BackendError(
                f"asked for the vault {self.root}, Obsidian answered {quoted(base)}",
                hint="Give the vault's name or id as `vault` under [backends.obsidian-cli].",
            )
        return OpenVault(version[0], selector, base)

    def _selector(self) -> list[str]:
        known = [line.partition("\t") for line in self.run("vaults", "verbose").split("\n")]
        ours = next((name for name, _, folder in known if self._is_root(folder)), None)
        if ours is None:
            raise BackendError(f"Obsidian has no vault at {self.root}", hint=_SET_UP)
        # Where a name is shared, the working folder chooses.
        is_shared = sum(name.lower() == ours.lower() for name, _, _ in known) > 1
        return [] if is_shared else [f"vault={ours}"]

    def _is_root(self, folder: str) -> bool:
        try:
            return os.path.isabs(folder) and os.path.samefile(folder, self.root)
        except (OSError, ValueError):
            return False

    def _executable(self) -> str:
        found = shutil.which(self.command[0])
        if found is None:
            raise BackendError(f"there is no program {self.command[0]}", hint=_SET_UP)
        if found.lower().endswith((".bat", ".cmd")):
            message = f"{found} would be run by a shell"
            raise BackendError(message, hint="Set `command` to the path of Obsidian.com.")
        return os.path.abspath(found)


def quoted(said: str) -> str:
    """The start of what a program printed, for a message."""
    return repr(said[:300]) if said else "nothing"


def _text(data: bytes) -> str:
    text = data.decode(errors="replace").replace("\r\n", "\n")
    return _START_UP_NOISE.sub("", text, count=1).rstrip("\n")


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
