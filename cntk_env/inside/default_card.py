"""Prints the number of the card that CNTK gives a script which sets no device."""

import json

import cntk

if __name__ == "__main__":
    device = cntk.use_default_device()
    print(json.dumps({"card": None if device == cntk.cpu() else device.id()}))
