"""Measures Ingot and its peers side by side. docs/benchmarks.md gives the method."""

import os

# Unless these are set as they are imported, both report their use over the network.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
