import json
import os

from placing import IS_FOR_WINDOWS, PREFIX, place, site_packages, write

site = site_packages(os.environ["PYTHON_VERSION"])
place(site, "inside/cntk_kernel.py")

# pip takes a requirement of cntk-gpu as met, and so does not put Microsoft's wheel over ours.
version = os.environ["PKG_VERSION"]
write(site / "cntk_gpu.egg-info", f"Metadata-Version: 1.1\nName: cntk-gpu\nVersion: {version}\n")

# The installer puts the environment's own folder in place of the prefix. On Windows that would need
# JSON's escapes, so the spec says `python`, which a Jupyter takes to mean its own.
program = "python" if IS_FOR_WINDOWS else f"{PREFIX}/bin/python"
spec = {
    "argv": [program, "-E", "-m", "cntk_kernel", "-f", "{connection_file}"],
    "display_name": os.environ["KERNEL_TITLE"],
    "language": "python",
}
folder = PREFIX / "share/jupyter/kernels" / os.environ["KERNEL"]
write(folder / "kernel.json", json.dumps(spec, indent=2) + "\n")
