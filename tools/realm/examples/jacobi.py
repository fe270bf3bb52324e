"""Heat flow on a plate, by Jacobi iteration in cuPyNumeric: jacobi.py [SIDE [STEPS]]."""

import sys
import time

import cupynumeric as np


def main() -> None:
    side = int(sys.argv[1]) if len(sys.argv) > 1 else 512
    steps = int(sys.argv[2]) if len(sys.argv) > 2 else 20

    plate = np.zeros((side + 2, side + 2))
    plate[0, :] = 100.0
    centre = plate[1:-1, 1:-1]
    north, south = plate[:-2, 1:-1], plate[2:, 1:-1]
    west, east = plate[1:-1, :-2], plate[1:-1, 2:]
    # Reading a value waits for the tasks behind it, which keeps start-up out of the time.
    float(centre.sum())

    start = time.perf_counter()
    for _ in range(steps):
        centre[:] = (north + south + west + east) * 0.25
    heat = float(centre.sum())
    print(f"heat {heat:.6f} after {steps} steps")
    print(f"seconds {time.perf_counter() - start:.6f}")


if __name__ == "__main__":
    main()
