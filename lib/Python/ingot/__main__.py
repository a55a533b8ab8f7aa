"""`python -m ingot` is the `ingot` command, whether or not that is on the path."""

import os
import sys

from ingot._install import find_compiler

if __name__ == "__main__":
    os.execv(find_compiler(), ["ingot", *sys.argv[1:]])
