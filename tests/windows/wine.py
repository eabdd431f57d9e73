"""Windows CPython under Wine: `python wine.py FOLDER ARGUMENTS` runs `python.exe ARGUMENTS`.

The first run unpacks Debian 12's Wine and conda-forge's CPython into FOLDER. Nothing is installed
on the system, and deleting FOLDER undoes it all.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON_VERSION = "3.11"  # from 3.12, shutil.copy2 calls a function that Wine 8 lacks

_PROGRAMS = {
    "ld": "Install it with `apt-get install binutils`.",
    "micromamba": "It fetches Windows CPython from conda-forge: see https://mamba.readthedocs.io.",
}
_LIBRARY_OVERRIDES = (
    "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",  # they would open windows and wait
    "ucrtbase=n,b",  # Microsoft's own C library: Wine's sets no errno when a lock is busy
)


def why_unsupported():
    """Why this machine cannot run this Wine, or None if it can."""
    if sys.platform == "win32":
        return "this is Windows already: run `nox -s tests`"
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return f"Wine needs Linux on x86_64, and this is {sys.platform} on {platform.machine()}"
    system = platform.freedesktop_os_release()
    if (system["ID"], system.get("VERSION_ID")) != ("debian", "12"):
        return f"the tests use Debian 12's Wine, and this is {system['PRETTY_NAME']}"
    return None


class Wine:
    """One folder that holds Wine, a Windows CPython and a drive C:."""

    def __init__(self, folder):
        self._folder = folder.resolve()
        self._wine = self._folder / "wine"
        self._python = self._folder / "python"
        self._prefix = self._folder / "prefix"

    def set_up(self):
        """Builds whichever part is missing or was left half built."""
        parts = {
            self._wine: self._unpack_wine,
            self._python: self._fetch_python,
            self._prefix: self._make_drive,
        }
        missing = [folder for folder in parts if not (folder / "complete").exists()]
        if missing:
            _require_programs()
        for folder in missing:
            print(f"Making {folder}", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            parts[folder]()
            (folder / "complete").touch()

    def python(self, *arguments):
        """Runs python.exe, and returns its exit status."""
        return self._run(self._python / "python.exe", *arguments)

    def _unpack_wine(self):
        packages = {"wine64", "libwine", "libz-mingw-w64", *_packages_that_wine_lacks()}
        with tempfile.TemporaryDirectory() as downloads:
            subprocess.run(["apt-get", "download", "-qq", *packages], cwd=downloads, check=True)
            for package in Path(downloads).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, self._wine], check=True)
        # Debian's `wineserver` is a script that looks in /usr for the real one.
        server = self._wine / "usr/lib/wine/wineserver"
        server.unlink(missing_ok=True)
        server.symlink_to("wineserver64")

    def _fetch_python(self):
        with tempfile.TemporaryDirectory() as cache:
            places = ["--root-prefix", cache, "--prefix", self._python]
            source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
            command = ["micromamba", "create", "--quiet", "--yes", *places, *source]
            subprocess.run([*command, f"python={PYTHON_VERSION}"], check=True)
        # On Linux, micromamba puts pip in a lib/, which Wine would take for Lib/.
        for name in ("lib", "bin"):
            shutil.rmtree(self._python / name, ignore_errors=True)

    def _make_drive(self):
        system32 = self._prefix / "drive_c/windows/system32"
        system32.mkdir(parents=True)
        shutil.copy(self._wine / "usr/x86_64-w64-mingw32/lib/zlib1.dll", system32)
        # Wheels built with Rust import one function that Wine 8 has only under an older name.
        exports = self._prefix / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        linker = ["ld", "-m", "i386pep", "--shared", "-e", "0"]
        subprocess.run([*linker, "-o", system32 / "bcryptprimitives.dll", exports], check=True)
        if self._run("winecfg", "-v", "win10") != 0:  # it would be Windows 7
            sys.exit("Wine did not start. Set WINEDEBUG=err+all to see why.")

    def _run(self, *command):
        # Through a pipe: python.exe does not start if its output is a Linux file.
        with subprocess.Popen(
            [self._wine / "usr/lib/wine/wine64", *command],
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            while output := process.stdout.read1():
                sys.stdout.buffer.write(output)
                sys.stdout.buffer.flush()
        return process.returncode

    def _environment(self):
        programs = (self._python, self._python / "Scripts", self._python / "Library/bin")
        environment = {
            "WINEDEBUG": "-all",
            **os.environ,
            "WINEPREFIX": str(self._prefix),
            "WINEDLLOVERRIDES": ";".join(_LIBRARY_OVERRIDES),
            "WINEPATH": ";".join(_windows_path(folder) for folder in programs),
            "LD_LIBRARY_PATH": str(self._wine / "usr/lib/x86_64-linux-gnu"),
            "LC_ALL": "C.UTF-8",  # how Wine stores file names; Windows still has code page 1252
        }
        environment.pop("TMPDIR", None)  # or Python would prefer it to its own, on C:
        if reference := os.environ.get("NOTEWRIGHT_REFERENCE"):
            environment["NOTEWRIGHT_REFERENCE"] = _windows_path(Path(reference))
        return environment


def _windows_path(path):
    return "Z:" + str(path.resolve()).replace("/", "\\")


def _require_programs():
    for program, advice in _PROGRAMS.items():
        if not shutil.which(program):
            sys.exit(f"The tests on Windows need {program}, which is not on the PATH. {advice}")


def _packages_that_wine_lacks():
    command = ["apt-get", "install", "--simulate", "--no-install-recommends", "wine64"]
    plan = subprocess.run(command, capture_output=True, text=True)
    if plan.returncode != 0:
        sys.exit(f"apt cannot find Wine. Run `apt-get update` first.\n{plan.stderr}")
    return [line.split()[1] for line in plan.stdout.splitlines() if line.startswith("Inst ")]


if __name__ == "__main__":
    wine = Wine(Path(sys.argv[1]))
    wine.set_up()
    sys.exit(wine.python(*sys.argv[2:]))
