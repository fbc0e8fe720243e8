"""Views, rates and budgets. Fields mean what those of clustess.h do."""

from collections.abc import Sequence
from ctypes import addressof
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _library, _structs


@dataclass(frozen=True, eq=False)
class View:
    """`world_to_clip` is (4, 4), multiplies column vectors, and gives Vulkan's clip space."""

    world_to_clip: ArrayLike
    width: int = 1920
    height: int = 1080
    reversed_z: bool = False

    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike = (0, 1, 0),
        *,
        width: int = 1920,
        height: int = 1080,
        fov_degrees: float = 45,
        orthographic_height: float = 0,
        near_distance: float = 0.01,
        far_distance: float = 1e6,
    ) -> "View":
        """The field of view is vertical."""
        camera = _structs.Camera(
            eye=tuple(_checks.floats("eye", eye, [3])),
            target=tuple(_checks.floats("target", target, [3])),
            up=tuple(_checks.floats("up", up, [3])),
            fov_degrees=fov_degrees,
            orthographic_height=orthographic_height,
            near_distance=near_distance,
            far_distance=far_distance,
        )
        view = _structs.View(width=width, height=height, reversed_z=True)
        _library.call("view_look_at", view.address, camera.address)
        return View(np.array(view.world_to_clip).reshape(4, 4), width, height, reversed_z=True)

    def _describe(self) -> _structs.View:
        return _structs.View(
            world_to_clip=tuple(_checks.floats("world_to_clip", self.world_to_clip, [4, 4]).flat),
            width=self.width,
            height=self.height,
            reversed_z=self.reversed_z,
        )


@dataclass(frozen=True, kw_only=True)
class Dicing:
    """Takes one of `rate`, `edge_length` and `pixels`.

    With none, it dices at one pixel a segment if there are views, and else at rate 4.
    """

    rate: int | None = None
    edge_length: float | None = None
    pixels: float | None = None
    views: Sequence[View] = ()
    flatness: float = 0
    max_rate: int = _structs.MAX_RATE
    hidden_rate: int = 1
    hide_outside_frustum: bool = True
    hide_back_facing: bool = False
    frustum_margin: float = 0.25
    deterministic: bool = False
    forget_scale: bool = False
    nested: bool = False
    split_poles: bool = False
    patience: float = 0

    @cached_property
    def _described(self) -> tuple[_structs.Dicing, object]:
        """With the views that it points to."""
        targets = (self.rate, self.edge_length, self.pixels)
        modes = [mode for mode, target in enumerate(targets) if target is not None]
        if len(modes) > 1:
            raise ValueError("a Dicing takes only one of rate, edge_length and pixels")
        views = (_structs.View * len(self.views))(
            *(_checks.instance("each of views", view, View)._describe() for view in self.views)
        )
        struct = _structs.Dicing(
            views=addressof(views),
            view_count=len(views),
            mode=modes[0] if modes else 2 if views else 0,
            rate=self.rate,
            segment_length=self.pixels if self.edge_length is None else self.edge_length,
            flatness=self.flatness,
            max_rate=self.max_rate,
            hidden_rate=self.hidden_rate,
            visibility=_checks.flags(self.hide_outside_frustum, self.hide_back_facing),
            frustum_margin=self.frustum_margin,
            flags=_checks.flags(
                self.deterministic, self.forget_scale, self.nested, self.split_poles
            ),
            patience=self.patience,
        )
        return struct, views


LIMITS = ("triangles", "vertices", "clusters", "tiles", "bytes")


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The limits that frames scale their rates down to, and what they write besides positions.

    A limit of 0 follows from the others. `uv_sets` lists the numbers of the sets to write.
    """

    triangles: int = 0
    vertices: int = 0
    clusters: int = 0
    tiles: int = 0
    bytes: int = 0
    min_rate: int = 1
    indices: bool = False
    normals: bool = False
    previous_vertices: bool = False
    faces: bool = False
    uv_sets: Sequence[int] = ()
    kept: bool = False
    by_material: bool = False

    def _describe(self) -> _structs.Budget:
        if any(number not in range(_structs.MAX_UV_SETS) for number in self.uv_sets):
            raise ValueError(f"uv_sets is {self.uv_sets}, but sets are numbered from 0 to 7")
        struct = _structs.Budget(
            min_rate=self.min_rate,
            flags=_checks.flags(
                self.indices,
                self.normals,
                self.previous_vertices,
                self.faces,
                False,
                self.kept,
                self.by_material,
                False,
                *(number in self.uv_sets for number in range(_structs.MAX_UV_SETS)),
            ),
        )
        for name in LIMITS:
            _structs.assign(struct.limits, name, getattr(self, name))
        return struct
