"""The bundle's bytecode must be written by a Python of its own version."""

import os
import subprocess
from pathlib import Path

python = Path(os.environ["BUILD_PREFIX"], "python.exe" if os.name == "nt" else "bin/python")
subprocess.run([python, Path(__file__).with_name("bundle_windows.py")], check=True)
