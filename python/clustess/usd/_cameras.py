"""Views of a stage."""

import math

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from .. import View
from ._stage import time_code

# From OpenGL's clip space to Vulkan's, with depth reversed.
_TO_VULKAN = np.array([[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -0.5, 0.5], [0, 0, 0, 1]])


def camera_view(
    stage: Usd.Stage,
    path: str | Sdf.Path,
    width: int = 1920,
    height: int | None = None,
    *,
    time: float | None = None,
) -> View:
    """The height follows from the aperture. If it is given, the aperture grows to fit the image."""
    prim = stage.GetPrimAtPath(path) if Sdf.Path.IsValidPathString(str(path)) else None
    if not prim or not prim.IsA(UsdGeom.Camera):
        everything = stage.Traverse(Usd.TraverseInstanceProxies())
        known = ", ".join(str(own.GetPath()) for own in everything if own.IsA(UsdGeom.Camera))
        raise ValueError(f"{path} is not a camera. The stage has {known or 'none'}")
    camera = UsdGeom.Camera(prim).GetCamera(time_code(stage, time))
    if not min(camera.horizontalAperture, camera.verticalAperture) > 0:
        raise ValueError(f"the aperture of {path} is empty")
    height = height or max(1, round(width / camera.aspectRatio))
    camera.horizontalAperture, camera.verticalAperture = (
        max(camera.horizontalAperture, camera.verticalAperture * width / height),
        max(camera.verticalAperture, camera.horizontalAperture * height / width),
    )
    frustum = camera.frustum
    to_clip = np.array(frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).T
    return View(_TO_VULKAN @ to_clip, width, height, reversed_z=True)


def framing_view(
    stage: Usd.Stage,
    width: int = 1920,
    height: int = 1080,
    *,
    time: float | None = None,
    eye: tuple[float, ...] | None = None,
    target: tuple[float, ...] | None = None,
    fov_degrees: float = 45,
    orthographic_height: float = 0,
) -> View:
    """Upright for the stage. By default it sees all of that, from above the front right."""
    boxes = UsdGeom.BBoxCache(time_code(stage, time), ["default", "render"])
    box = boxes.ComputeWorldBound(stage.GetPseudoRoot()).ComputeAlignedRange()
    is_usable = not box.IsEmpty() and math.isfinite(box.GetSize().GetLength())
    centre = np.array(box.GetMidpoint() if is_usable else (0, 0, 0))
    radius = (is_usable and box.GetSize().GetLength() / 2) or 1
    up, front = np.array(
        [(0, 0, 1), (0, -1, 0)] if UsdGeom.GetStageUpAxis(stage) == "Z" else [(0, 1, 0), (0, 0, 1)]
    )
    looked_at = centre if target is None else np.array(target)
    back = np.array([0.48, 0, 0]) + 0.36 * up + 0.8 * front
    narrowest = math.atan(math.tan(math.radians(fov_degrees) / 2) * min(1, width / height))
    start = looked_at + back * radius / (math.sin(narrowest) or 1) if eye is None else np.array(eye)
    sight = looked_at - start
    return View.look_at(
        start,
        looked_at,
        -front if abs(sight @ up) > 0.9999 * np.linalg.norm(sight) else up,
        width=width,
        height=height,
        fov_degrees=fov_degrees,
        orthographic_height=orthographic_height,
        near_distance=1e-4 * radius,
        far_distance=4 * (float(np.linalg.norm(start - centre)) + radius),
    )
