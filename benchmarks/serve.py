"""A peer's side of the talk that contender.py describes."""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.peers import PEERS, Job, Session


def _take_turn(session: Session, seconds: float) -> float:
    invoke, clock = session.invoke, time.perf_counter
    times: list[float] = []
    while seconds > 0 or not times:
        start = clock()
        invoke()
        elapsed = clock() - start
        times.append(session.own_time() if session.own_time else 1000 * elapsed)
        seconds -= elapsed
    return statistics.median(times) / session.calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("model", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--input", action="append", default=[])
    arguments = parser.parse_args()

    # Whatever a peer prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def begin() -> None:
        print("loading", file=answers)
        sys.stdin.readline()

    inputs = [np.load(path) for path in arguments.input]
    session = PEERS[arguments.peer].load(Job(arguments.model, inputs, arguments.threads, begin))
    print("ready", file=answers)
    for line in sys.stdin:
        order, argument = line.rstrip("\n").split(" ", 1)
        if order == "save":
            outputs = session.outputs()
            for index, output in enumerate(outputs):
                np.save(f"{argument}_{index}.npy", output)
            print(len(outputs), file=answers)
        else:
            print(_take_turn(session, float(argument)), file=answers)


if __name__ == "__main__":
    main()
