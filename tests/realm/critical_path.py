"""critical_path.py TASK TILE...: the critical path that legion_prof's archive shows for a task."""

import sys

import cbor2
import zstandard

for path in sys.argv[2:]:
    with open(path, "rb") as file:
        tile = cbor2.loads(zstandard.ZstdDecompressor().stream_reader(file).read())
    for row in tile["data"]["items"]:
        for item in row:
            if item["title"].startswith(sys.argv[1]):
                for field in item["fields"]:
                    print(field[1])
