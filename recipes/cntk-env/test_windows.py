"""The tool runs on its own Python."""

import subprocess
import sys

subprocess.check_call([sys.prefix + r"\Scripts\cntk-env.exe", "envs", "--output", "envs"])
with open("envs/conda-windows-cntk-py36-environment.yml") as yml:
    assert "cntk-gpu-stack" in yml.read()
modules = "import ctypes, hashlib, jinja2, jupyter_core.paths, pefile, zipfile"
subprocess.check_call([sys.prefix + r"\Library\lib\cntk-env\python.exe", "-I", "-c", modules])
