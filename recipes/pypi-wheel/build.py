from pathlib import Path

from placing import PREFIX, place, write

[info] = Path("wheel").glob("*.dist-info")
write(info / "INSTALLER", "conda\n")
place(PREFIX / "Lib/site-packages", "wheel/*")
