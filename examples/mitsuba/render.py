"""Draws a displaced USD stage with Mitsuba 3: render.py IN.usd CAMERA OUT.png [WIDTH [SAMPLES]]"""

import sys

import mitsuba as mi
import numpy as np
from pxr import UsdGeom

import clustess.usd

mi.set_variant("scalar_rgb")
CLAY = {"type": "rgb", "value": (0.55, 0.4, 0.28)}


def to_mitsuba(plain: clustess.PlainMesh) -> mi.Mesh:
    stone = mi.Properties()
    stone["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": CLAY})
    mesh = mi.Mesh("", len(plain.vertices), len(plain.indices), props=stone)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"], buffers["faces"] = plain.vertices.ravel(), plain.indices.ravel()
    buffers.update()
    return mesh


def render(path: str, camera_path: str, output: str, width: str = "960", spp: str = "64") -> None:
    loaded = clustess.usd.StageScene(path)
    for problem in loaded.problems:
        print(problem, file=sys.stderr)
    view = clustess.usd.camera_view(loaded.stage, camera_path, int(width))
    dicing = clustess.Dicing(pixels=1, views=[view], nested=True, hidden_rate=8)
    loaded.scene.fit_budget(dicing, clustess.Budget(triangles=20_000_000))
    frame = loaded.scene.tessellate()

    camera = UsdGeom.Camera.Get(loaded.stage, camera_path).GetCamera(loaded.time)
    # USD's cameras look down -z, and Mitsuba's down +z.
    eye = mi.Transform4f(np.array(camera.transform).T @ np.diag([-1, 1, -1, 1]))
    film = {"type": "hdrfilm", "width": view.width, "height": view.height}
    fov = camera.horizontalFieldOfView
    scene = {
        "type": "scene",
        "embree_use_robust_intersections": True,
        "integrator": {"type": "path", "max_depth": 4},
        "sensor": {"type": "perspective", "to_world": eye, "fov": fov, "film": film},
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": (0.35, 0.45, 0.6)}},
        "sun": {"type": "directional", "direction": (3, -2, -1), "irradiance": 4.0},
    }
    for mesh in loaded.meshes:
        shape = to_mitsuba(frame.plain_mesh(mesh.tessellation))
        group = mi.load_dict({"type": "shapegroup", "shape": shape})
        scene[f"group{len(scene)}"] = group
        for transform in (own for placement in mesh.placements for own in placement.transforms):
            copy = {"type": "instance", "group": group, "to_world": mi.Transform4f(transform)}
            scene[f"copy{len(scene)}"] = copy
    mi.util.write_bitmap(output, mi.render(mi.load_dict(scene), spp=int(spp)), write_async=False)
    print(f"{frame.counts.used.triangles} triangles")


if __name__ == "__main__":
    render(*sys.argv[1:]) if 4 <= len(sys.argv) <= 6 else sys.exit(__doc__)
