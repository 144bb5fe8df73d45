from pathlib import Path

from placing import DEPENDENCIES, NOTICES, place, write

notice, last_line, _ = (
    Path("opencv/include/opencv2/core.hpp").read_text("utf-8").partition("//M*/\n")
)
write(NOTICES / "opencv.txt", notice + last_line)
write(NOTICES / "libzip.txt", Path("libzip/info/LICENSE.txt").read_text("utf-8"))
place(DEPENDENCIES, *(f"wheel/cntk/libs/{x}.dll" for x in ("opencv_world310", "zip", "zlib")))
