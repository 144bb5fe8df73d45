"""What cntk.logging.plot draws with. patches/draw-with-pydot.patch leads here."""

import os
import sys

DOT = "dot"
try:
    import pydot
except ImportError:
    import pydot_ng as pydot
else:
    if os.path.exists(os.path.join(sys.prefix, "bin/dot")):  # PATH lacks it until activation
        DOT = os.path.join(sys.prefix, "bin/dot")
