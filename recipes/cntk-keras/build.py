import os
from pathlib import Path

import patching
from placing import RECIPE, place, site_packages

for name in os.environ["PATCHES"].split():
    folder = "keras_preprocessing" if name == "sequences" else "keras"
    patching.apply(RECIPE / f"{name}.patch", Path(folder))
site = site_packages(os.environ["PYTHON_VERSION"])
place(site, "keras*/[kK]eras*")
place(site / "keras", "cntk_mends")
