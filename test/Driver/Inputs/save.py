"""Usage: save.py FILE TYPE SHAPE. Saves 0, 1, 2, ... in a SHAPE such as 2x4."""

import math
import struct
import sys
from pathlib import Path

path, descr, sizes = sys.argv[1:]
shape = tuple(int(size) for size in sizes.split("x"))
count = math.prod(shape)
header = repr({"descr": "<" + descr, "fortran_order": False, "shape": shape}) + "\n"
letter = {"f4": "f", "i4": "i"}[descr]
with Path(path).open("wb") as file:
    file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode())
    file.write(struct.pack(f"<{count}{letter}", *range(count)))
