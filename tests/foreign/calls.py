"""Makes a known number of calls, collections and imports. With a FIFO, it first waits on that."""

import gc
import sys


def leaf(value):
    return value


def fails():
    raise ValueError


def outer():
    for value in range(100):
        leaf(value)
    try:
        fails()
    except ValueError:
        gc.collect(1)
    __import__("colorsys")


gc.disable()
if len(sys.argv) > 1:
    with open(sys.argv[1], "rb") as gate:
        print("ready", flush=True)
        gate.read()
outer()
