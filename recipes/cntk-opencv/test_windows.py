"""OpenCV reads a picture, and libzip opens an archive."""

import ctypes
import os
import sys
import zipfile

os.environ["PATH"] = sys.prefix + r"\Library\lib\cntk\deps"
opencv, libzip = ctypes.CDLL("opencv_world310"), ctypes.CDLL("zip")
opencv.cvLoadImage.restype = libzip.zip_open.restype = ctypes.c_void_p

with open("three.pgm", "wb") as picture:
    picture.write(b"P5 3 1 255\n\x01\x02\x03")
image = ctypes.c_void_p(opencv.cvLoadImage(b"three.pgm", 0))
assert opencv.cvCountNonZero(image) == 3

with zipfile.ZipFile("one.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write("three.pgm")
assert libzip.zip_get_num_entries(ctypes.c_void_p(libzip.zip_open(b"one.zip", 0, None)), 0) == 1
