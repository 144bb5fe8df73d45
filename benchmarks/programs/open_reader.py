"""open_reader.py ctf|map FILE: prints the seconds that opening takes, and the peak MB."""

import resource
import sys
import time

from cntk import io

start = time.time()
if sys.argv[1] == "ctf":
    reader = io.CTFDeserializer(sys.argv[2], {"x": io.StreamDef("x", 3), "y": io.StreamDef("y", 1)})
else:
    image = io.StreamDef("image", transforms=[io.transforms.scale(4, 4, 3)])
    reader = io.ImageDeserializer(sys.argv[2], {"x": image, "y": io.StreamDef("label", 1000)})
source = io.MinibatchSource(reader)
print(time.time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
