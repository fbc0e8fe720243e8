"""Rewrites one UsdGeomMesh as the triangles of a frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom, Vt

from .. import Array, Frame
from ._cages import TAGS
from ._primvars import Primvar, array_at, authored_primvars
from ._stage import StageMesh

_DEFAULT = Usd.TimeCode.Default()
_REPLACED = (
    *TAGS,
    "normals",
    "primvars:normals",
    "primvars:normals:indices",
    "points",
    "extent",
    "faceVertexCounts",
    "faceVertexIndices",
    "orientation",
)


def clear(attribute: Usd.Attribute) -> None:
    """The stage is one layer. Only a copy that was made of an instance has weaker opinions."""
    if attribute:
        attribute.GetPrim().RemoveProperty(attribute.GetName())
        if attribute and attribute.HasAuthoredValue():
            attribute.Block()


def _write(attribute: Usd.Attribute, values: NDArray[Any], time: Usd.TimeCode = _DEFAULT) -> None:
    empty = attribute.GetTypeName().defaultValue
    element = np.asarray(empty)
    shaped = np.ascontiguousarray(values, element.dtype).reshape(-1, *element.shape[1:])
    attribute.Set(type(empty).FromNumpy(shaped), time)


def _rows_of(array: Array, rows: NDArray[np.uint32]) -> NDArray[Any]:
    """Fetches no more of the frame than those span."""
    first, last = (int(rows.min()), int(rows.max())) if len(rows) else (0, -1)
    picked: NDArray[Any] = np.asarray(array[first : last + 1])[rows - np.uint32(first)]
    return picked


class BakedMesh:
    """Points are shared by topology, and what has seams is face-varying."""

    def __init__(
        self,
        source: Usd.Prim,
        target: Usd.Prim,
        entry: StageMesh,
        frame: Frame,
        time: Usd.TimeCode,
        warn: Callable[[str], None],
    ) -> None:
        self._source, self._target = source, UsdGeom.Mesh(target)
        self._entry, self._frame, self._time, self._warn = entry, frame, time, warn
        self._plain = plain = frame.plain_mesh(entry.tessellation)
        corners = plain.indices.ravel()
        self._vertex_rows = np.zeros(len(plain.vertices), np.uint32)
        self._vertex_rows[corners] = plain.frame_vertices.ravel()
        # A vertex that only collapsed triangles had is dropped.
        used, self._corner_vertices = np.unique(corners, return_inverse=True)
        _, firsts, points = np.unique(plain.first_copies[used], True, True)
        self._vertex_rows = self._vertex_rows[used]
        self._point_rows = self._vertex_rows[firsts]
        self._corner_points = points[self._corner_vertices]
        # USD shades a polygon mesh that has no normals flat.
        cage = entry.cage
        self._has_normals = (
            cage.scheme != "none" or cage.normals is not None or any(entry.displaces)
        )

    @property
    def triangle_count(self) -> int:
        return len(self._plain.indices)

    def write_fixed_parts(self) -> None:
        mesh, prim = self._target, self._target.GetPrim()
        for name in _REPLACED:
            clear(prim.GetAttribute(name))
        mesh.CreateSubdivisionSchemeAttr("none")
        mesh.CreateOrientationAttr("rightHanded")
        _write(mesh.CreateFaceVertexCountsAttr(), np.full(self.triangle_count, 3))
        _write(mesh.CreateFaceVertexIndicesAttr(), self._corner_points)
        if self._has_normals:
            normals = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(
                "normals", Sdf.ValueTypeNames.Normal3fArray
            )
            self._index_by_vertex(normals)
        motion = [mesh.GetVelocitiesAttr().GetName(), mesh.GetAccelerationsAttr().GetName()]
        moving = [Primvar(self._source.GetAttribute(name), "vertex") for name in motion]
        for primvar in [*authored_primvars(self._source), *moving]:
            is_varied = primvar.interpolation != "constant" and primvar.name != "normals"
            if is_varied and primvar.attribute.HasAuthoredValue():
                self._keep_primvar(primvar)
        for subset in UsdGeom.Subset.GetAllGeomSubsets(mesh):
            self._keep_subset(subset)

    def write_pose(self, time: Usd.TimeCode) -> None:
        """From the frame as it now is."""
        mesh, points = self._target, _rows_of(self._frame.vertices, self._point_rows)
        _write(mesh.CreatePointsAttr(), points, time)
        if len(points):
            _write(mesh.CreateExtentAttr(), np.array([points.min(0), points.max(0)]), time)
        if self._has_normals:
            normals = mesh.GetPrim().GetAttribute("primvars:normals")
            _write(normals, _rows_of(self._frame.normals, self._vertex_rows), time)

    def _keep_subset(self, subset: UsdGeom.Subset) -> None:
        faces = array_at(subset.GetIndicesAttr(), self._time)
        if subset.GetElementTypeAttr().Get() != "face":
            self._warn(f"the subset {subset.GetPrim().GetName()} is emptied: it is not of faces")
            faces = faces[:0]
        clear(subset.GetIndicesAttr())
        _write(subset.CreateIndicesAttr(), np.flatnonzero(np.isin(self._plain.faces, faces)))

    def _index(self, primvar: UsdGeom.Primvar, interpolation: str, indices: NDArray[Any]) -> None:
        primvar.SetInterpolation(interpolation)
        clear(primvar.GetIndicesAttr())
        primvar.SetIndices(Vt.IntArray.FromNumpy(indices.astype(np.int32)))

    def _index_by_vertex(self, primvar: UsdGeom.Primvar) -> None:
        self._index(primvar, "faceVarying", self._corner_vertices)

    def _keep_primvar(self, primvar: Primvar) -> None:
        attribute = self._target.GetPrim().GetAttribute(primvar.attribute.GetName())
        written = UsdGeom.Primvar(attribute)
        try:
            if primvar.interpolation != "uniform" and primvar.is_real:
                self._interpolate(primvar, attribute)
            else:
                self._index(written, "uniform", self._by_face(primvar)[self._plain.faces])
        except ValueError as cause:
            self._warn(f"a primvar is dropped: {cause}")
            clear(written.GetIndicesAttr() if written else None)
            clear(attribute)

    def _by_face(self, primvar: Primvar) -> NDArray[Any]:
        topology = self._entry._source.topology
        indices = primvar.indices_at(self._time, topology)
        if primvar.interpolation == "uniform":
            return indices
        self._warn(f"{primvar.name} cannot be interpolated, so each face takes its first corner's")
        if primvar.interpolation != "faceVarying":
            indices = indices[topology.face_vertex_indices]
        sizes = topology.face_vertex_counts
        firsts: NDArray[Any] = indices.take(sizes.cumsum() - sizes, mode="clip")
        return firsts

    def _interpolate(self, primvar: Primvar, attribute: Usd.Attribute) -> None:
        written, source = UsdGeom.Primvar(attribute), self._entry._source
        uv_set = self._entry.uv_sets.get(primvar.name)
        is_face_varying = primvar.interpolation == "faceVarying"
        is_animated = primvar.attribute.ValueMightBeTimeVarying()
        is_in_frame = uv_set is not None and (is_face_varying or not is_animated)
        if is_face_varying and not is_in_frame and primvar.name not in source.followed_sets:
            raise ValueError(f"{primvar.name} is faulty, or is past the mesh's eighth UV set")
        is_animated &= not is_in_frame
        times = [Usd.TimeCode(time) for time in primvar.attribute.GetTimeSamples() if is_animated]
        # Plain vertices are not split at the seams of a set that the frame does not write.
        by_vertex = self._vertex_rows if is_in_frame else self._plain.frame_vertices.ravel()
        rows = by_vertex if is_face_varying else self._point_rows
        samples = [
            _rows_of(self._frame.uvs(uv_set or 0), rows)
            if is_in_frame
            else self._sample(primvar, time, rows)
            for time in times or [self._time]
        ]
        attribute.Clear()
        for time, values in zip(times or [_DEFAULT], samples, strict=True):
            _write(attribute, values, time)
        if written:
            clear(written.GetIndicesAttr())
            written.SetInterpolation(primvar.interpolation)
            if is_face_varying and is_in_frame:
                self._index_by_vertex(written)

    def _sample(self, primvar: Primvar, time: Usd.TimeCode, rows: NDArray[Any]) -> NDArray[Any]:
        source, values = self._entry._source, primvar.values_at(time)
        kind: Any = primvar.interpolation.replace("faceVarying", "face_varying")
        if kind != "face_varying":
            values = values[primvar.indices_at(time, source.topology)]
        uv_set = source.followed_sets.get(primvar.name, 0)
        parts = (
            self._frame.primvar(self._entry.tessellation, values[:, at : at + 4], kind, uv_set)
            for at in range(0, values.shape[1], 4)
        )
        return np.hstack([_rows_of(part, rows) for part in parts])
