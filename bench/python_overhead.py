"""Times one frame of 10 million triangles through the package, and through the C command.

python_overhead.py COMMAND BACKEND
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import clustess

SIDE, RATE, ROUNDS = 140, 16, 9


def make_terrain(path: Path) -> clustess.Cage:
    x, z = np.indices((SIDE + 1, SIDE + 1)).reshape(2, -1)
    points = np.stack([x, x * z % 7, z], 1)
    corners = np.flatnonzero((x < SIDE) & (z < SIDE))[:, None] + [0, 1, SIDE + 2, SIDE + 1]
    with path.open("w") as file:
        np.savetxt(file, points, "v %d %d %d")
        np.savetxt(file, corners + 1, "f %d %d %d %d")
    return clustess.Cage(points, [4] * SIDE**2, corners.ravel(), interpolate_boundary="edge_only")


def time_package(cage: clustess.Cage, backend: str, frames: int) -> tuple[float, int]:
    """As the command does it: each frame is queued, and then its counts are fetched."""
    scene = clustess.Scene(clustess.Context("cuda" if backend == "cuda" else "cpu"))
    scene.add_instance(scene.add_tessellation(clustess.Mesh(scene.context, cage)))
    scene.fit_budget(clustess.Dicing(rate=RATE), clustess.Budget())
    frame, times = scene.tessellate(), []
    for _ in range(frames):
        start = time.perf_counter()
        counts = scene.tessellate(into=frame).counts
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), counts.used.triangles


def main(command: str, backend: str) -> None:
    frames, from_c, from_python = 2000 if backend == "cuda" else 40, [], []
    with tempfile.TemporaryDirectory() as folder:
        cage = make_terrain(path := Path(folder, "terrain.obj"))
        options = f"--rate {RATE} --frames {frames} --backend {backend} --json".split()
        for _ in range(ROUNDS):
            result = json.loads(subprocess.check_output([command, "tessellate", path, *options]))
            milliseconds, triangles = time_package(cage, backend, frames)
            if triangles != result["triangles"]:
                sys.exit("the two frames differ")
            from_c.append(result["frame_ms"])
            from_python.append(milliseconds)
    c, python = statistics.median(from_c), statistics.median(from_python)
    print(f"{triangles} triangles: C {c:.4f} ms, Python {python:.4f} ms, {python / c - 1:+.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
