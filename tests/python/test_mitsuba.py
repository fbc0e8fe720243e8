"""A renderer that was written elsewhere draws the output."""

import dataclasses
import runpy

import mitsuba as mi
import numpy as np
import pytest
from shapes import ROOT, SQUARE, cube

import clustess

EXAMPLE = ROOT / "examples/mitsuba"
example = runpy.run_path(str(EXAMPLE / "render.py"))


def count_misses(plain, targets):
    """Of half a million rays in all directions, which then see the sky, and of those aimed."""
    film = {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}}
    scene = mi.load_dict(
        {
            "type": "scene",
            "embree_use_robust_intersections": True,
            "integrator": {"type": "path", "max_depth": 1},
            "sky": {"type": "constant"},
            "mesh": example["to_mitsuba"](plain),
        }
        | {
            f"view{i}": {
                "type": "perspective",
                "fov": 90,
                "to_world": mi.Transform4f().look_at((0, 0, 0), sight, np.roll(sight, 1)),
                "film": film | {"width": 290, "height": 290},
            }
            for i, sight in enumerate([*np.eye(3), *-np.eye(3)])
        }
    )
    lit = sum(
        np.count_nonzero(np.array(mi.render(scene, sensor=i, spp=1))[..., 0]) for i in range(6)
    )
    return lit, sum(not scene.ray_test(mi.Ray3f((0, 0, 0), own)) for own in targets.tolist())


@pytest.mark.parametrize("nested", [False, True])
def test_every_ray_from_inside_a_displaced_mesh_hits(context, nested):
    noise = clustess.Map(context, np.random.default_rng(1).random((32, 32)))
    view = clustess.View.look_at((0.9, 0.9, 0.7), (0, 0, 0), width=100, height=100)
    plain = clustess.dice(
        cube(uv_sets=[clustess.UvSet(SQUARE, [0, 1, 2, 3] * 6)]),
        clustess.Dicing(pixels=4, views=[view], nested=nested, hidden_rate=3),
        displacement=clustess.Displacement(noise, 0.1),
    )
    corners = plain.vertices[plain.indices]
    on_edges = (corners + np.roll(corners, 1, 1)).reshape(-1, 3) / 2
    assert len(on_edges) > 10000
    assert count_misses(plain, on_edges) == (0, 0)
    pierced = dataclasses.replace(plain, indices=plain.indices[20:])
    assert min(count_misses(pierced, corners[:20].mean(1))) > 0


def test_the_example_is_short_and_draws_its_stage(tmp_path, capsys):
    assert len((EXAMPLE / "render.py").read_text().splitlines()) < 60
    example["render"](str(EXAMPLE / "yard.usda"), "/Camera", str(tmp_path / "yard.exr"), "64", "16")
    assert capsys.readouterr().err == ""
    blueness = np.diff(np.array(mi.Bitmap(str(tmp_path / "yard.exr")))[..., [0, 2]])[..., 0]
    is_sky = np.isclose(blueness, 0.25, atol=0.01)
    assert is_sky[0, -15:].all()
    assert not is_sky[-20:].any()
    assert not is_sky[8, 35], "the nearest boulder stands above the horizon"
