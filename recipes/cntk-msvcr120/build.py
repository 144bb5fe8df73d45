import subprocess

from placing import LIBRARY, RECIPE, zig

folder = LIBRARY / "lib/cntk/fallback"
folder.mkdir(parents=True)
assemble = ["clang", "--target=x86_64-pc-windows-msvc", "-c", str(RECIPE / "nothing.s")]
subprocess.run([zig(), *assemble, "-o", "nothing.obj"], check=True)
link = ["lld-link", "-dll", "-noentry", "-Brepro", "-noimplib", f"-def:{RECIPE / 'msvcr120.def'}"]
subprocess.run([zig(), *link, f"-out:{folder / 'msvcr120.dll'}", "nothing.obj"], check=True)
