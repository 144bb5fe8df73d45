"""The folder comes after site-packages, and has no metadata. So conda and pip can install a Jupyter
of any version beside it, and neither overwrites these files."""

import shutil
from pathlib import Path

from placing import LIBRARY, NOTICES, PREFIX, place, write

wheels, private = Path("wheels"), LIBRARY / "lib/cntk/kernel"
NOTICES.mkdir(parents=True)
# Type stubs of other libraries, whose paths come close to Windows' limit of 260 characters.
STUBS = ("jedi/jedi/third_party/django-stubs", "jedi/jedi/third_party/typeshed/third_party/*/*/")
for pattern in ("*/*.data", *STUBS):
    for folder in list(wheels.glob(pattern)):
        shutil.rmtree(folder)
if (wheels / "tornado/setup.py").exists():  # it has no wheel for Python 2.7
    shutil.copy(wheels / "tornado/LICENSE", NOTICES / "LICENSE.tornado")
    place(private, "wheels/tornado/tornado")
    shutil.rmtree(wheels / "tornado")
for folder in list(wheels.glob("*/*.dist-info")):
    shutil.move(folder, NOTICES)
place(private, "wheels/*/*")
write(PREFIX / "Lib/site-packages/cntk-ipykernel.pth", "../../Library/lib/cntk/kernel\n")
