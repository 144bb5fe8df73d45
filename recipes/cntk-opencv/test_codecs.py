"""Each codec writes an image and reads it back, and libzip opens an archive."""

import sys
import zipfile
from ctypes import CDLL, c_double, c_void_p

deps = sys.prefix + "/lib/cntk/deps/"
cv = CDLL(deps + "libopencv_imgcodecs.so.3.1")
cv.cvCreateMat.restype = cv.cvLoadImageM.restype = c_void_p
cv.cvGetReal2D.restype = c_double
GREY, SIDE, SHADE = 0, 64, 200

image = c_void_p(cv.cvCreateMat(SIDE, SIDE, GREY))
for index in range(SIDE * SIDE):
    cv.cvSetReal1D(image, index, c_double(SHADE))
for name in (b"a.png", b"a.jpg", b"a.tiff", b"a.jp2", b"a.bmp"):
    assert cv.cvSaveImage(name, image, None), name
    assert cv.cvGetReal2D(c_void_p(cv.cvLoadImageM(name, GREY)), 3, 3) == SHADE, name

with zipfile.ZipFile("a.zip", "w") as archive:
    archive.write("a.png")
libzip = CDLL(deps + "libzip.so.4")
libzip.zip_open.restype = c_void_p
assert libzip.zip_get_num_entries(c_void_p(libzip.zip_open(b"a.zip", 0, None)), 0) == 1
