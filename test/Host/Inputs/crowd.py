"""Writes a host with hundreds of buffers in use at once, or checks its planned form."""

import random
import re
import sys

COUNT = 1200
draw = random.Random(0)
# Buffer i is written at time i, and read just before buffer LASTS[i] is written.
SIZES = draw.sample(range(1, 5000), COUNT)
LASTS = [min(COUNT - 1, i + draw.randrange(1, 600)) for i in range(COUNT)]


def write() -> None:
    print("func.func @main() {")
    for now, size in enumerate(SIZES):
        print(f"%b{now} = memref.alloc() : memref<{size}xi8>")
        for i in range(now + 1):
            if now in (i, LASTS[i]):
                print(f'"test.use"(%b{i}) : (memref<{SIZES[i]}xi8>) -> ()')
    print("return }")


def check(planned: str) -> None:
    views = re.findall(r"memref\.view %\w+\[%c(\d+)\w*\]\[\] .* to memref<(\d+)xi8>", planned)
    assert [int(size) for _, size in views] == SIZES
    starts = [int(start) for start, _ in views]
    for i, last in enumerate(LASTS):
        for j in range(i + 1, last):
            assert starts[i] + SIZES[i] <= starts[j] or starts[j] + SIZES[j] <= starts[i], (i, j)
    assert max(starts) < sum(SIZES) / 2, "memory is hardly reused"


if sys.argv[1] == "write":
    write()
else:
    check(sys.stdin.read())
