"""Usage: save.py FILE TYPE SHAPE. Saves 0, 1, 2, ... in a SHAPE such as 2x4."""

import math
import struct
import sys

path, descr, sizes = sys.argv[1:]
shape = tuple(int(size) for size in sizes.split("x"))
count = math.prod(shape)
header = repr({"descr": "<" + descr, "fortran_order": False, "shape": shape}) + "\n"
letter = {"f4": "f", "i4": "i"}[descr]
with open(path, "wb") as file:
    file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode())
    file.write(struct.pack(f"<{count}{letter}", *range(count)))
