"""Cages, and checks of meshes."""

from pathlib import Path

import numpy as np

import clustess

ROOT = Path(__file__).parents[2]
CUBE_POINTS = np.array([(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)], np.float32)
CUBE_FACES = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
QUAD_POINTS = np.pad(SQUARE, ((0, 0), (0, 1)))


def cube(**fields):
    given = {"points": CUBE_POINTS, "face_vertex_counts": [4] * 6}
    return clustess.Cage(**given | {"face_vertex_indices": CUBE_FACES} | fields)


def quad(**fields):
    uvs = clustess.UvSet(SQUARE, range(4))
    return clustess.Cage(QUAD_POINTS, [4], range(4), **{"uv_sets": [uvs]} | fields)


def scene_of(context, cage, budget=None, **pose):
    scene = clustess.Scene(context)
    tessellation = clustess.Tessellation(clustess.Mesh(context, cage), **pose)
    scene.add_instance(scene.add_tessellation(tessellation))
    scene.set_budget(budget or clustess.Budget(triangles=100_000))
    return scene


def is_closed(triangles):
    """Whether each edge is used once in each direction."""
    edges = np.stack([triangles, np.roll(triangles, 1, 1)], 2).reshape(-1, 2).tolist()
    forward = set(map(tuple, edges))
    return len(forward) == len(edges) > 0 and forward == {(b, a) for a, b in edges}


def volume(points, triangles):
    return np.linalg.det(np.asarray(points, float)[triangles]).sum() / 6


def sorted_rows(rows):
    rows = np.asarray(rows)
    return rows[np.lexsort(rows.round(4).T)]
