"""images.py MAP_FILE: the pixels that the image reader decodes, as blue, green and red planes."""

import json
import sys

from cntk import io
from cntk.io import transforms

with open(sys.argv[1]) as listing:
    count = len(listing.readlines())
streams = io.StreamDefs(
    pixels=io.StreamDef(field="image", transforms=[transforms.scale(16, 16, 3)]),
    label=io.StreamDef(field="label", shape=2),
)
source = io.MinibatchSource(io.ImageDeserializer(sys.argv[1], streams), randomize=False)
print(json.dumps(source.next_minibatch(count)[source.streams.pixels].asarray()[:, 0].tolist()))
