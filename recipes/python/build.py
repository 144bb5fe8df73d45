import shutil
from pathlib import Path

from placing import NOTICES, PREFIX, place

place(NOTICES, "python/info/licenses/*")
shutil.rmtree("python/info")
for symbols in list(Path("python").rglob("*.pdb")):
    symbols.unlink()
place(PREFIX, "python/*", "vs2008_runtime/*.dll")
