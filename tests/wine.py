"""A Windows 10 with no VC++ runtime installed, played by wine."""

import json
import os
import pwd
import subprocess
from pathlib import PureWindowsPath

from doctoring import Report
from support import needs, run, scratch_variables
from wine_gaps import add_copy_file_2, add_random_numbers

# wine's own copies of the VC++ runtimes are incomplete, and would hide that ours are missing.
NATIVE = "msvcr120,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,concrt140,vcomp140"
OVERRIDES = f"{NATIVE}=n;ucrtbase,kernel32=n,b;mscoree,mshtml,winedbg.exe,explorer.exe,_wmi.pyd=d"


class Wine:
    # With random addresses, about one start in a thousand finds a place taken that wine needs.
    COMMAND = ("setarch", "--addr-no-randomize", "wine")

    def __init__(self, folder):
        needs("wine")
        self.drive = folder / "wine/drive_c"
        self.variables = scratch_variables(folder) | {
            "WINEPREFIX": self.drive.parent,
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": OVERRIDES,
            "MAMBA_EXE": r"C:\mamba\micromamba.exe",
            "MAMBA_ROOT_PREFIX": r"C:\mamba",
            "CONDA_OVERRIDE_WIN": "10",
        }
        for name in ("CNTK_ENV_HOME", "MAMBA_SSL_VERIFY"):
            self.variables.pop(name, None)
        self.state = (
            self.drive / f"users/{pwd.getpwuid(os.getuid()).pw_name}/AppData/Local/cntk-env"
        )
        self.drive.mkdir(parents=True)
        self.start()
        self._control("winecfg", "-v", "win10")
        for name in NATIVE.split(","):
            (self.drive / f"windows/system32/{name}.dll").unlink()
        add_copy_file_2(self.drive / "windows/system32/kernel32.dll")
        add_random_numbers(self.drive / "windows/system32")

    def _control(self, *command):
        """The services outlive these, and must not hold a pipe of ours."""
        env = {name: str(value) for name, value in self.variables.items()}
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=env, check=True, timeout=600, **quiet)

    def start(self):
        self._control("wineserver", "-w")  # for an earlier one to end
        self._control("wineserver", "-p")
        self._control("wineboot", "-i")

    def stop(self):
        self._control("wineserver", "-k")
        self._control("wineserver", "-w")

    def path(self, path):
        """Its name on Windows."""
        if path.is_relative_to(self.drive):
            return str(PureWindowsPath("C:/", path.relative_to(self.drive)))
        return str(PureWindowsPath("Z:/", path))

    def run(self, *command, env=None, before=(), **options):
        words = [word if isinstance(word, str) else self.path(word) for word in command]
        options = {"input": "", "timeout": 900, "errors": "replace"} | options
        return run(*before, *self.COMMAND, *words, env=self.variables | (env or {}), **options)

    def tool(self, prefix, *arguments, **options):
        result = self.run(prefix / "Scripts/cntk-env.exe", *arguments, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def python(self, prefix, *arguments, **options):
        """The JSON of its last line."""
        result = self.run(prefix / "python.exe", "-B", *arguments, **options)
        return json.loads(result.stdout.splitlines()[-1])

    def batch(self, *lines, **options):
        """Runs the lines in cmd, in the current folder."""
        with open("steps.bat", "w", newline="\r\n") as steps:
            steps.write("\n".join(["@echo off", *lines, ""]))
        return self.run("cmd", "/c", "steps.bat", **options)

    def doctor(self, tool, *arguments, **options):
        return Report(self.tool(tool, "doctor", "--json", *arguments, status=None, **options))
