"""download_sdist.py OPTION...: `pip download`, for a source archive that no current Python builds.

pip asks setuptools for an archive's metadata, and setuptools runs its setup.py. So the folder
metadata_only goes first on the path, and its `setuptools` answers from the archive's PKG-INFO.
"""

import os
import subprocess
import sys

if __name__ == "__main__":
    os.environ["PYTHONPATH"] = os.path.join(os.path.dirname(__file__), "metadata_only")
    options = ["--no-binary", ":all:", "--no-build-isolation", *sys.argv[1:]]
    sys.exit(subprocess.call([sys.executable, "-m", "pip", "download", *options]))
