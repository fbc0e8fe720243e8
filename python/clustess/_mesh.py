"""Cages, and the meshes that are built from them."""

from collections.abc import Sequence
from ctypes import addressof
from dataclasses import KW_ONLY, dataclass
from itertools import count
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _library, _structs
from ._context import Context
from ._memory import Input

Scheme = Literal["catmull_clark", "loop", "bilinear", "none"]
Boundary = Literal["none", "edge_and_corner", "edge_only"]
UvInterpolation = Literal[
    "none", "corners_only", "corners_plus1", "corners_plus2", "boundaries", "all"
]
WarningKind = Literal[
    "repeated_vertex",
    "zero_area",
    "unused_vertex",
    "opposed_winding",
    "non_manifold_edge",
    "valence_two",
    "high_valence",
    "unwelded_uvs",
    "skipped_face",
    "skipped_crease",
    "skipped_corner",
    "skipped_hole",
]


@dataclass(frozen=True, eq=False)
class UvSet:
    """`values` are (n, 2), and each face vertex has one of `indices`.

    A set that only face-varying primvars follow has their number of values for `values`.
    """

    values: ArrayLike
    indices: ArrayLike
    interpolation: UvInterpolation = "corners_plus1"


@dataclass(frozen=True, eq=False)
class Cage:
    """As clustess_cage. `points` (n, 3) and `normals` are its rest pose."""

    points: ArrayLike
    face_vertex_counts: ArrayLike
    face_vertex_indices: ArrayLike
    _: KW_ONLY
    scheme: Scheme = "catmull_clark"
    interpolate_boundary: Boundary = "edge_and_corner"
    crease_lengths: ArrayLike = ()
    crease_indices: ArrayLike = ()
    crease_sharpnesses: ArrayLike = ()
    corner_indices: ArrayLike = ()
    corner_sharpnesses: ArrayLike = ()
    hole_indices: ArrayLike = ()
    face_materials: ArrayLike | None = None
    uv_sets: Sequence[UvSet] = ()
    normals: ArrayLike | None = None
    normal_indices: ArrayLike | None = None
    left_handed: bool = False
    chaikin_creases: bool = False
    smooth_triangles: bool = False
    weld_uvs: bool = False
    skip_bad_parts: bool = False
    fit_filter: bool = False


class MeshWarning(NamedTuple):
    kind: WarningKind
    occurrences: int
    first: int
    message: str


_INDEX_ARRAYS = {
    "face_vertex_counts": "face_count",
    "face_vertex_indices": "face_vertex_index_count",
    "crease_lengths": "crease_count",
    "crease_indices": "crease_index_count",
    "corner_indices": "corner_count",
    "hole_indices": "hole_count",
}


class _Description:
    """A cage's struct, with the arrays that it points to."""

    def __init__(self, cage: Cage) -> None:
        self._held: list[object] = []
        self.struct = struct = _structs.Cage(
            scheme=_checks.choice("scheme", cage.scheme, Scheme),
            interpolate_boundary=_checks.choice(
                "interpolate_boundary", cage.interpolate_boundary, Boundary
            ),
            flags=_checks.flags(
                cage.left_handed,
                cage.chaikin_creases,
                cage.smooth_triangles,
                cage.weld_uvs,
                cage.skip_bad_parts,
                cage.fit_filter,
            ),
        )
        self.points = _checks.floats("points", cage.points, [None, 3]).copy()
        self._point_to("rest_points", self.points, "point_count")
        for name, length in _INDEX_ARRAYS.items():
            self._point_to(name, _checks.integers(name, getattr(cage, name)), length)
        creases = _checks.floats("crease_sharpnesses", cage.crease_sharpnesses, [None])
        self._point_to("crease_sharpnesses", creases, "crease_sharpness_count")
        corners = _checks.floats(
            "corner_sharpnesses", cage.corner_sharpnesses, [struct.corner_count]
        )
        self._point_to("corner_sharpnesses", corners)
        if cage.face_materials is not None:
            materials = _checks.integers(
                "face_materials", cage.face_materials, struct.face_count, np.uint32
            )
            self._point_to("face_materials", materials)
        self._add_normals(cage)
        sets = (_structs.UvSet * len(cage.uv_sets))(
            *(self._describe_uvs(f"uv_sets[{i}]", own) for i, own in enumerate(cage.uv_sets))
        )
        self._held.append(sets)
        struct.uv_sets, struct.uv_set_count = addressof(sets), len(sets)

    def _hold(self, array: NDArray[Any]) -> int:
        self._held.append(array)
        return array.ctypes.data

    def _point_to(self, name: str, array: NDArray[Any], length: str | None = None) -> None:
        setattr(self.struct, name, self._hold(array))
        if length:
            _structs.assign(self.struct, length, len(array))

    def _per_corner(self, name: str, given: ArrayLike) -> NDArray[np.int32]:
        return _checks.integers(name, given, self.struct.face_vertex_index_count)

    def _add_normals(self, cage: Cage) -> None:
        self.normals = None
        if cage.normals is not None:
            rows = len(self.points) if cage.normal_indices is None else None
            self.normals = _checks.floats("normals", cage.normals, [rows, 3]).copy()
        if cage.normal_indices is not None:
            if self.normals is None:
                raise ValueError("the cage has normal_indices, but no normals")
            self._point_to(
                "normal_indices", self._per_corner("normal_indices", cage.normal_indices)
            )
            self.struct.normal_count = len(self.normals)

    def _describe_uvs(self, name: str, uv_set: UvSet) -> _structs.UvSet:
        _checks.instance(name, uv_set, UvSet)
        struct = _structs.UvSet(
            indices=self._hold(self._per_corner(name + ".indices", uv_set.indices)),
            interpolation=_checks.choice(
                name + ".interpolation", uv_set.interpolation, UvInterpolation
            ),
        )
        if isinstance(uv_set.values, int):
            struct.value_count = _checks.unsigned(name + ".values", uv_set.values)
        else:
            values = _checks.floats(name + ".values", uv_set.values, [None, 2])
            struct.values, struct.value_count = self._hold(values), len(values)
        return struct


class Mesh:
    """The tables of a cage: built once, for any number of poses. Threads can build them at once."""

    def __init__(self, context: Context, cage: Cage) -> None:
        self.context = _checks.instance("context", context, Context)
        described = _Description(_checks.instance("cage", cage, Cage))
        pointer = _library.create("mesh", context._pointer, described.struct.address)
        self._handle = context._own("mesh", pointer)
        self._points = Input(context, "points", described.points, [None, 3])
        self._normals = None
        if described.normals is not None:
            self._normals = Input(context, "normals", described.normals, [None, 3])

    @property
    def warnings(self) -> list[MeshWarning]:
        """What is untidy in the cage."""
        found = []
        for index in count():
            if not (warning := _library.mesh_warning(self._handle.pointer, index)):
                break
            own = warning.contents
            kind = get_args(WarningKind)[own.kind]
            found.append(MeshWarning(kind, own.count, own.first, own.message.decode()))
        return found
