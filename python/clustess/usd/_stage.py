"""A stage as a scene."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Tf, Usd, UsdGeom, UsdShade

from .. import Cage, Context, Displacement, Error, Map, Mesh, Scene, Tessellation
from ._cages import CageReader, UsdCage, keeps_its_cage, material_subsets
from ._materials import Coordinates, Height, read_height
from ._primvars import array_at, authored_normals
from ._textures import LoadedTexture, Texture, load_texture
from ._walk import Drawn, Walk

Progress = Callable[[str, int, int], None]
"""Is told what is being done, and how many of how many meshes are done."""
Heights = tuple[Height | None, ...]
_FAULTS = (Error, ValueError, TypeError, Tf.ErrorException)


class Problem(NamedTuple):
    path: str
    message: str
    is_left_out: bool = False

    def __str__(self) -> str:
        return f"{self.path}: {'left out: ' if self.is_left_out else ''}{self.message}"


@dataclass(frozen=True, eq=False)
class Placement:
    """A prim that draws a mesh: once, or many times under a point instancer."""

    path: str
    transforms: NDArray[np.float64]
    """(n, 4, 4), from object to world. They multiply column vectors."""
    materials: tuple[str | None, ...]
    """The path of the material that each of the mesh's material numbers is bound to."""


@dataclass(eq=False)
class StageMesh:
    """One tessellation, which instances share unless their displacements differ."""

    tessellation: int
    mesh: Mesh
    displaces: tuple[bool, ...]
    """By material number."""
    _source: UsdCage = field(repr=False)
    _pose: Tessellation = field(repr=False)
    placements: list[Placement] = field(default_factory=list)

    @property
    def cage(self) -> Cage:
        """As it was when the tables were built."""
        return self._source.cage

    @property
    def uv_sets(self) -> dict[str, int]:
        """The number of each primvar that is a UV set."""
        sets = self._source.uv_sets
        return {own.primvar: number for own, number in sets.items() if not own.transform}


def open_stage(source: Usd.Stage | str | os.PathLike[str]) -> Usd.Stage:
    if isinstance(source, Usd.Stage):
        return source
    path = os.fspath(source)
    try:
        return Usd.Stage.Open(path)
    except Tf.ErrorException as cause:
        os.stat(path)
        reason = cause.args[0].commentary.strip()
        raise ValueError(f"{path} cannot be opened as USD: {reason}") from None


def time_code(stage: Usd.Stage, time: float | None) -> Usd.TimeCode:
    return Usd.TimeCode(stage.GetStartTimeCode() if time is None else time)


def _shared_prim(prim: Usd.Prim) -> Usd.Prim:
    return prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim


class StageScene:
    """The meshes of a stage, or of a USD file, in `scene`. The default time is the stage's first.

    What cannot be read is listed in `problems`, and the rest goes on. With `invisible`, prims and
    instances that are hidden are taken too.
    """

    def __init__(
        self,
        stage: Usd.Stage | str | os.PathLike[str],
        context: Context | None = None,
        *,
        time: float | None = None,
        purposes: Collection[str] = ("default", "render"),
        invisible: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.stage = open_stage(stage)
        self.scene = Scene(context or Context())
        self.meshes: list[StageMesh] = []
        self._problems: dict[Problem, None] = {}
        self._purposes, self._invisible, self._progress = purposes, invisible, progress
        self._instances: list[int] = []
        self._known: dict[tuple[Sdf.Path, Heights], StageMesh] = {}
        self._tables: dict[tuple[Sdf.Path, tuple[Coordinates, ...]], tuple[Mesh, UsdCage]] = {}
        self._textures: dict[Texture, LoadedTexture | Exception] = {}
        self._offsets: dict[tuple[Displacement | None, ...], int] = {}
        self._material_count = 0
        self._level_map = Map(self.scene.context, [[0.0]])
        for error in self.stage.GetCompositionErrors():
            self._problems[Problem(str(error.rootSite.path), str(error).strip())] = None
        self.set_time(time)

    @property
    def problems(self) -> list[Problem]:
        """All that have been met, each once."""
        return list(self._problems)

    def _report(self, prim: Usd.Prim, message: str, is_left_out: bool = False) -> None:
        self._problems[Problem(str(prim.GetPath()), message, is_left_out)] = None

    def set_time(self, time: float | None, previous_time: float | None = None) -> None:
        """Follows the stage's time samples. `previous_time` gives the previous points.

        A mesh keeps its tessellation's id for as long as it is drawn, with the same displacement.
        """
        self.time = time_code(self.stage, time)
        while self._instances:
            self.scene.remove_instance(self._instances.pop())
        self._heights: dict[Sdf.Path, Height | None] = {}
        self._tables = {
            key: own
            for key, own in self._tables.items()
            if keeps_its_cage(self.stage.GetPrimAtPath(key[0]))
        }
        # An animated displacement would take new numbers for ever.
        if len(self._offsets) > len(self.meshes):
            self._offsets, self._material_count = {}, 0
        earlier, self._known = self._known, {}
        walk = Walk(
            self.time, self._purposes, self._invisible, lambda at, why: self._report(at, why, True)
        )
        found = [drawn for drawn in walk.meshes(self.stage) if len(drawn.transforms)]
        for done, drawn in enumerate(found):
            if self._progress:
                self._progress("Reading", done, len(found))
            try:
                self._place(drawn, earlier, previous_time)
            except _FAULTS as cause:
                self._report(drawn.prim, str(cause), is_left_out=True)
        for gone in earlier.values():
            self.scene.remove_tessellation(gone.tessellation)
        self.meshes = list(self._known.values())
        in_use = {height.texture for height in self._heights.values() if height}
        self._textures = {key: own for key, own in self._textures.items() if key in in_use}

    def _place(
        self,
        drawn: Drawn,
        earlier: dict[tuple[Sdf.Path, Heights], StageMesh],
        previous_time: float | None,
    ) -> None:
        prim, transforms = drawn.prim, drawn.transforms.transpose(0, 2, 1)
        if not np.isfinite(transforms.astype(np.float32)).all():
            raise ValueError("its transform is not finite")
        bound = [prim, *(subset.GetPrim() for subset in material_subsets(prim))]
        materials = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(bound, "full")[0]
        heights = tuple(self._height(material) for material in materials)
        key = (_shared_prim(prim).GetPath(), heights)
        if key not in self._known:
            self._known[key] = self._tessellate(prim, heights, earlier.get(key), previous_time)
            earlier.pop(key, None)
        entry = self._known[key]
        paths = tuple(str(own.GetPath()) if own else None for own in materials)
        entry.placements.append(Placement(str(prim.GetPath()), transforms, paths))
        self._instances += (self.scene.add_instance(entry.tessellation, t[:3]) for t in transforms)

    def _height(self, material: UsdShade.Material) -> Height | None:
        if not material:
            return None
        if material.GetPath() not in self._heights:
            try:
                height = read_height(material, self.time)
                self._displacement(height, 0)
            except _FAULTS as cause:
                self._report(material.GetPrim(), f"it does not displace: {cause}")
                height = None
            self._heights[material.GetPath()] = height
        return self._heights[material.GetPath()]

    def _displacement(self, height: Height | None, uv_set: int | None) -> Displacement | None:
        if not height or uv_set is None:
            return None
        if not np.isfinite([height.scale, height.bias]).all():
            raise ValueError("its scale or bias is not finite")
        if not height.texture:
            return Displacement(self._level_map, 0, height.bias)
        if height.texture not in self._textures:
            try:
                self._textures[height.texture] = load_texture(self.scene.context, height.texture)
            except _FAULTS as cause:
                self._textures[height.texture] = cause
        if isinstance(texture := self._textures[height.texture], Exception):
            raise texture
        wraps: list[Any] = [
            in_file if asked == "useMetadata" else asked
            for asked, in_file in zip(height.wraps, texture.wraps, strict=True)
        ]
        displacement = Displacement(
            texture.map, height.scale, height.bias, uv_set=uv_set, wrap_u=wraps[0], wrap_v=wraps[1]
        )
        displacement._describe()
        return displacement

    def _offset_of(self, displacements: Sequence[Displacement | None]) -> int:
        key = tuple(displacements)
        if key not in self._offsets:
            for number, displacement in enumerate(key, self._material_count):
                self.scene.set_displacement(number, displacement)
            self._offsets[key] = self._material_count
            self._material_count += len(key)
        return self._offsets[key]

    def _build(self, prim: Usd.Prim, heights: Heights) -> tuple[Mesh, UsdCage]:
        coordinates = tuple(dict.fromkeys(h.coordinates for h in heights if h and h.coordinates))
        key = (_shared_prim(prim).GetPath(), coordinates)
        if key not in self._tables:
            reader = CageReader(prim, self.time, lambda message: self._report(prim, message))
            source = reader.read(coordinates)
            self._tables[key] = Mesh(self.scene.context, source.cage), source
            for warning in self._tables[key][0].warnings:
                if warning.kind.startswith("skipped"):
                    self._report(prim, warning.message)
            if UsdGeom.PrimvarsAPI(prim).HasPrimvar("skel:jointIndices"):
                self._report(prim, "skinning is not applied: see UsdSkel.BakeSkinning")
        return self._tables[key]

    def _tessellate(
        self,
        prim: Usd.Prim,
        heights: Heights,
        earlier: StageMesh | None,
        previous_time: float | None,
    ) -> StageMesh:
        mesh, source = self._build(prim, heights)
        displacements = [
            self._displacement(h, source.uv_sets.get(h.coordinates) if h and h.coordinates else 0)
            for h in heights
        ]
        displaces = tuple(own is not None for own in displacements)
        pose = Tessellation(mesh, displacement_offset=self._offset_of(displacements))
        if is_deforming(prim):
            points, normals = pose_at(prim, source, self.time)
            pose = replace(pose, points=points, normals=normals)
            if previous_time is not None and keeps_its_cage(prim):
                points, normals = pose_at(prim, source, Usd.TimeCode(previous_time))
                pose = replace(pose, previous_points=points, previous_normals=normals)
        if earlier is None:
            return StageMesh(self.scene.add_tessellation(pose), mesh, displaces, source, pose)
        self.scene.set_tessellation(earlier.tessellation, pose)
        return StageMesh(earlier.tessellation, mesh, displaces, source, pose)


def pose_attributes(prim: Usd.Prim) -> list[Usd.Attribute]:
    mesh, normals = UsdGeom.Mesh(prim), authored_normals(prim)
    has_normals = normals and mesh.GetSubdivisionSchemeAttr().Get() == "none"
    return [mesh.GetPointsAttr(), *([normals.attribute] if normals and has_normals else [])]


def is_deforming(prim: Usd.Prim) -> bool:
    return any(own.ValueMightBeTimeVarying() for own in pose_attributes(prim))


def pose_at(prim: Usd.Prim, source: UsdCage, time: Usd.TimeCode) -> tuple[Any, Any]:
    """Points, and normals or None."""
    points = array_at(UsdGeom.Mesh(prim).GetPointsAttr(), time)
    normals = authored_normals(prim) if source.cage.normals is not None else None
    return points, normals.by_corner(time, source.topology)[0] if normals else None
