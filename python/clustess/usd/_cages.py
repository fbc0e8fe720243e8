"""A UsdGeomMesh as a cage: see docs/usd.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Usd, UsdGeom, UsdShade

from .. import Cage, UvSet
from .._structs import MAX_UV_SETS
from ._materials import Coordinates
from ._primvars import Primvar, Topology, array_at, authored_normals, authored_primvars

_TOKENS: dict[str, dict[str, Any]] = {
    "subdivisionScheme": {
        "catmullClark": "catmull_clark",
        "loop": "loop",
        "bilinear": "bilinear",
        "none": "none",
    },
    "interpolateBoundary": {
        "none": "none",
        "edgeOnly": "edge_only",
        "edgeAndCorner": "edge_and_corner",
    },
    "faceVaryingLinearInterpolation": {
        "none": "none",
        "cornersOnly": "corners_only",
        "cornersPlus1": "corners_plus1",
        "cornersPlus2": "corners_plus2",
        "boundaries": "boundaries",
        "all": "all",
    },
    "triangleSubdivisionRule": {"catmullClark": False, "smooth": True},
    "orientation": {"rightHanded": False, "leftHanded": True},
}
TAGS = {
    "creaseIndices": "crease_indices",
    "creaseLengths": "crease_lengths",
    "creaseSharpnesses": "crease_sharpnesses",
    "cornerIndices": "corner_indices",
    "cornerSharpnesses": "corner_sharpnesses",
    "holeIndices": "hole_indices",
}


@dataclass(frozen=True)
class UsdCage:
    cage: Cage
    topology: Topology
    uv_sets: dict[Coordinates, int]  # those with values, which come first
    followed_sets: dict[str, int]  # by the name of each other face-varying primvar


def material_subsets(prim: Usd.Prim) -> list[UsdGeom.Subset]:
    subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
    return [subset for subset in subsets if subset.GetElementTypeAttr().Get() == "face"]


def keeps_its_cage(prim: Usd.Prim) -> bool:
    """Whether one set of tables serves at all times."""
    if not prim:
        return False
    parts = [prim, *(subset.GetPrim() for subset in material_subsets(prim))]
    attributes = (own for part in parts for own in part.GetAuthoredAttributes())
    return not any(own.ValueMightBeTimeVarying() and _shapes_cage(own) for own in attributes)


def _shapes_cage(attribute: Usd.Attribute) -> bool:
    name = attribute.GetName()
    if name.endswith(":indices") or name in (*TAGS, *_TOKENS):
        return True
    return name in ("faceVertexCounts", "faceVertexIndices", "indices") or _holds_uvs(attribute)


def _holds_uvs(attribute: Usd.Attribute) -> bool:
    return str(attribute.GetTypeName()).startswith(("texCoord2", "float2", "half2", "double2"))


class CageReader:
    def __init__(self, prim: Usd.Prim, time: Usd.TimeCode, warn: Callable[[str], None]) -> None:
        self._prim, self._time, self._warn = prim, time, warn
        self._points = self._array("points")
        if not self._points.size:
            raise ValueError("it has no points")
        self._topology = Topology(
            len(self._points), self._array("faceVertexCounts"), self._array("faceVertexIndices")
        )
        self._sets: list[UvSet] = []
        self._has_unshared_uvs = False

    def _array(self, name: str) -> NDArray[Any]:
        return array_at(self._prim.GetAttribute(name), self._time)

    def _token(self, name: str) -> Any:
        token = self._prim.GetAttribute(name).Get(self._time)
        if token not in _TOKENS[name]:
            raise ValueError(f"{name} is {token!r}, and not one of {', '.join(_TOKENS[name])}")
        return _TOKENS[name][token]

    def read(self, displaced_by: Sequence[Coordinates]) -> UsdCage:
        tags: dict[str, Any] = {field: self._array(name) for name, field in TAGS.items()}
        if len(tags["corner_indices"]) != len(tags["corner_sharpnesses"]):
            self._warn("its corners are skipped, since their two arrays differ in length")
            tags["corner_indices"] = tags["corner_sharpnesses"] = ()
        scheme = self._token("subdivisionScheme")
        uv_sets, followed_sets = self._read_sets(displaced_by)
        normals, normal_indices = self._normals() if scheme == "none" else (None, None)
        cage = Cage(
            self._points,
            self._topology.face_vertex_counts,
            self._topology.face_vertex_indices,
            scheme=scheme,
            interpolate_boundary=self._token("interpolateBoundary"),
            face_materials=self._face_materials(),
            uv_sets=self._sets,
            normals=normals,
            normal_indices=normal_indices,
            left_handed=self._token("orientation"),
            smooth_triangles=self._token("triangleSubdivisionRule"),
            weld_uvs=self._has_unshared_uvs,
            skip_bad_parts=True,
            fit_filter=bool(displaced_by),
            **tags,
        )
        return UsdCage(cage, self._topology, uv_sets, followed_sets)

    def _face_materials(self) -> NDArray[np.uint32]:
        """0 for the mesh's own binding, and then one for each subset."""
        materials = np.zeros(len(self._topology.face_vertex_counts), np.uint32)
        for number, subset in enumerate(material_subsets(self._prim), 1):
            faces = array_at(subset.GetIndicesAttr(), self._time).astype(int)
            exist = (faces >= 0) & (faces < len(materials))
            if not exist.all():
                self._warn(f"the subset {subset.GetPrim().GetName()} names faces that it lacks")
            materials[faces[exist]] = number
        return materials

    def _normals(self) -> tuple[Any, Any]:
        if not (primvar := authored_normals(self._prim)):
            return None, None
        try:
            values, indices = primvar.by_corner(self._time, self._topology)
        except ValueError as cause:
            self._warn(f"{cause}, so it gets smooth normals")
            return None, None
        # A copy for each face vertex would make every edge hard.
        if not primvar.attribute.ValueMightBeTimeVarying():
            _, firsts, kinds = np.unique(values, True, True, axis=0)
            used = indices.clip(0, len(values) - 1)  # The library names a bad point's index.
            indices = firsts[kinds.ravel()][used]
        return values, indices

    def _rule(self, primvar: Primvar) -> Any:
        if primvar.interpolation == "faceVarying":
            return self._token("faceVaryingLinearInterpolation")
        return "none" if primvar.interpolation == "vertex" else "all"

    def _add_uvs(self, coordinates: Coordinates) -> None:
        found = UsdGeom.PrimvarsAPI(self._prim).FindPrimvarWithInheritance(coordinates.primvar)
        if not found or not found.HasValue() or not _holds_uvs(found.GetAttr()):
            raise ValueError(f"it has no primvar {coordinates.primvar} of two floats")
        primvar = Primvar.of(found)
        values, indices = primvar.by_corner(self._time, self._topology)
        if values.shape[1] != 2 or not np.isfinite(values[indices.clip(0, len(values) - 1)]).all():
            raise ValueError(f"{primvar.name} is not a finite pair of floats everywhere")
        if coordinates.transform:
            rows = np.array(coordinates.transform)
            values = values @ rows[:, :2].T + rows[:, 2]
        self._has_unshared_uvs |= primvar.interpolation == "faceVarying" and not primvar.indices
        self._sets.append(UvSet(np.nan_to_num(values), indices, self._rule(primvar)))

    def _follow(self, primvar: Primvar) -> int:
        values, indices = primvar.by_corner(self._time, self._topology)
        for number, known in enumerate(self._sets):
            is_alike = isinstance(known.values, int) and known.values == len(values)
            if is_alike and np.array_equal(known.indices, indices):
                return number
        self._sets.append(UvSet(len(values), indices, self._rule(primvar)))
        return len(self._sets) - 1

    def _read_sets(
        self, displaced_by: Sequence[Coordinates]
    ) -> tuple[dict[Coordinates, int], dict[str, int]]:
        """Set 0 is `st`, if the mesh has that."""
        primvars = [
            primvar
            for primvar in authored_primvars(self._prim)
            if primvar.interpolation not in ("constant", "uniform") and primvar.name != "normals"
        ]
        own = [Coordinates(p.name) for p in primvars if _holds_uvs(p.attribute)]
        wanted = sorted(dict.fromkeys([*displaced_by, *own]), key=lambda c: c != Coordinates("st"))
        uv_sets, followed_sets = {}, {}
        for coordinates in wanted[:MAX_UV_SETS]:
            try:
                self._add_uvs(coordinates)
                uv_sets[coordinates] = len(self._sets) - 1
            except ValueError as cause:
                self._warn(str(cause))
        for primvar in primvars:
            is_new = Coordinates(primvar.name) not in wanted[:MAX_UV_SETS]
            if is_new and primvar.interpolation == "faceVarying" and primvar.is_real:
                try:
                    if (number := self._follow(primvar)) < MAX_UV_SETS:
                        followed_sets[primvar.name] = number
                except ValueError as cause:
                    self._warn(str(cause))
                del self._sets[MAX_UV_SETS:]
        return uv_sets, followed_sets
