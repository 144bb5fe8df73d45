import os
import re
import subprocess
from pathlib import Path

import patching
from placing import IS_FOR_WINDOWS, RECIPE, place, site_packages, write

wheel, site = Path("wheel"), site_packages(os.environ["PYTHON_VERSION"])
for name in os.environ["PATCHES"].split():
    patching.apply(RECIPE / f"patches/{name}.patch", wheel)
place(wheel / "cntk/_guards", "guards/*")
start = wheel / "cntk/__init__.py"
write(start, start.read_text("utf-8") + "\n\nfrom ._guards import install as _installed\n")

place(site, "wheel/cntk", "wheel/cntk-*.dist-info", "wheel/_cntk_py*")
place(site, "startup/_cntk_site.py", "startup/_cntk_plots.py", "startup/cntk.pth")
if IS_FOR_WINDOWS:
    place(site, "startup/_cntk_dlls.py")
else:
    subprocess.run(["bash", RECIPE / "adapt_extension.sh"], check=True)

# pip sees the package as installed, and the numpy that it can take. Its list of files must name
# only what is there.
[info] = site.glob("cntk-*.dist-info")
write(info / "INSTALLER", "conda\n")
metadata, numpy = (info / "METADATA").read_text("utf-8"), os.environ["NUMPY"]
write(info / "METADATA", re.sub(r"(?m)(?<=^Requires-Dist: )numpy.*", numpy, metadata))
patterns = ("cntk/**/*", f"{info.name}/**/*", "_cntk_*", "cntk.pth")
files = [path for pattern in patterns for path in site.glob(pattern) if path.is_file()]
write(info / "RECORD", "".join(sorted(f"{x.relative_to(site).as_posix()},,\n" for x in files)))
