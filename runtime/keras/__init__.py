"""Mends Keras's CNTK back end, so that it gives TensorFlow's numbers: see docs/keras.md.

It is installed as keras.cntk_mends, and the back end imports it in its last line.
"""

from . import arithmetic, habits, noise, recurrence, running, shapes, windows
