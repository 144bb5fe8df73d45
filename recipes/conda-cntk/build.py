import os
import subprocess
from pathlib import Path

from placing import write

write(Path("conda_plugin/VERSION"), os.environ["PKG_VERSION"] + "\n")
pip = [os.environ["PYTHON"], "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
subprocess.run([*pip, "."], cwd="conda_plugin", check=True)
