"""cholesky_path.py TILES < DUMP: the starts of the tasks on the critical path, one a line.

The path follows from Cholesky's own dependences and the tasks' times, so it is right even if a task
was held up by chance. It fails unless each task was ready exactly when those dependences allowed.
"""

import json
import sys


def steps(tiles):
    """Each task in the order of creation: its function, the tile it writes, and those it reads."""
    for k in range(tiles):
        yield "factor", (k, k), []
        for i in range(k + 1, tiles):
            yield "solve", (i, k), [(k, k)]
        for i in range(k + 1, tiles):
            yield "update_diagonal", (i, i), [(i, k)]
            for j in range(k + 1, i):
                yield "update", (i, j), [(i, k), (j, k)]


records = [json.loads(line) for line in sys.stdin]
names = {row["task_id"]: row["name"] for row in records if row["record"] == "TaskKind"}
tasks = [
    row
    for row in records
    if row["record"] == "TaskInfo" and names[row["task_id"]].startswith("task in ")
]
tasks.sort(key=lambda task: task["create"])
writers = {}
for task, (function, written, read) in zip(tasks, steps(int(sys.argv[1])), strict=True):
    inputs = [writers[tile] for tile in [written, *read] if tile in writers]
    late = [other for other in inputs if other["stop"] > task["create"]]
    cause = max(late, key=lambda other: other["stop"], default=None)
    assert names[task["task_id"]].startswith(f"task in {function} "), task
    assert not cause or task["ready"] == cause["stop"], (task, cause)
    task["path"] = (cause["path"] if cause else []) + [task["start"]]
    writers[written] = task
print(*tasks[-1]["path"], sep="\n")
