"""A mesh's primvars, as values and the indices of its face vertices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Usd, UsdGeom

_REAL_TYPES = (
    "half",
    "float",
    "double",
    "point",
    "normal",
    "vector",
    "color",
    "texCoord",
    "matrix",
)


def array_at(attribute: Usd.Attribute, time: Usd.TimeCode) -> NDArray[Any]:
    value = attribute.Get(time)
    return np.asarray([] if value is None else value)


@dataclass(frozen=True)
class Topology:
    point_count: int
    face_vertex_counts: NDArray[Any]
    face_vertex_indices: NDArray[Any]


@dataclass(frozen=True)
class Primvar:
    """Also an attribute that is interpolated like one, such as `normals` or `velocities`."""

    attribute: Usd.Attribute
    interpolation: str
    element_size: int = 1
    indices: Usd.Attribute | None = None

    @staticmethod
    def of(primvar: UsdGeom.Primvar) -> "Primvar":
        indices = primvar.GetIndicesAttr() if primvar.IsIndexed() else None
        return Primvar(
            primvar.GetAttr(), primvar.GetInterpolation(), primvar.GetElementSize(), indices
        )

    @property
    def name(self) -> str:
        return str(self.attribute.GetName()).removeprefix("primvars:")

    @property
    def is_real(self) -> bool:
        """Whether it can be interpolated."""
        return str(self.attribute.GetTypeName()).startswith(_REAL_TYPES)

    def values_at(self, time: Usd.TimeCode) -> NDArray[Any]:
        """A row for each element."""
        values = array_at(self.attribute, time)
        if not self.attribute.GetTypeName().isArray:
            values = values[None]
        if not values.size or self.element_size < 1 or len(values) % self.element_size:
            raise ValueError(f"{self.name} has {len(values)} values")
        return values.reshape(len(values) // self.element_size, -1)

    def indices_at(self, time: Usd.TimeCode, topology: Topology) -> NDArray[Any]:
        """Into the values, for each face, point or face vertex, or only one if it is constant."""
        needed = {
            "constant": 1,
            "uniform": len(topology.face_vertex_counts),
            "faceVarying": len(topology.face_vertex_indices),
        }.get(self.interpolation, topology.point_count)
        count = 1
        if self.attribute.GetTypeName().isArray:
            count = len(self.attribute.Get(time) or []) // max(self.element_size, 1)
        elif self.interpolation != "constant":
            raise ValueError(f"{self.name} is {self.interpolation}, but is no array")
        indices = array_at(self.indices, time) if self.indices else np.arange(count)
        # Hydra, too, passes over what is spare.
        if len(indices) < needed:
            raise ValueError(
                f"{self.name} is {self.interpolation} with {len(indices)} elements, but needs"
                f" {needed}"
            )
        if needed and not 0 <= indices[:needed].min() <= indices[:needed].max() < count:
            raise ValueError(f"{self.name} has an index outside its {count} values")
        return indices[:needed]

    def by_corner(self, time: Usd.TimeCode, topology: Topology) -> tuple[NDArray[Any], ...]:
        """Values, and an index for each face vertex."""
        values, indices = self.values_at(time), self.indices_at(time, topology)
        if self.interpolation == "faceVarying":
            return values, indices
        if self.interpolation == "constant":
            return values, indices.repeat(len(topology.face_vertex_indices))
        if self.interpolation == "uniform":
            return values, indices.repeat(topology.face_vertex_counts.clip(0))
        return values[indices], topology.face_vertex_indices


def authored_primvars(prim: Usd.Prim) -> list[Primvar]:
    return [Primvar.of(own) for own in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()]


def authored_normals(prim: Usd.Prim) -> Primvar | None:
    mesh = UsdGeom.Mesh(prim)
    if (primvar := UsdGeom.PrimvarsAPI(prim).GetPrimvar("normals")).HasAuthoredValue():
        return Primvar.of(primvar)
    if mesh.GetNormalsAttr().HasAuthoredValue():
        return Primvar(mesh.GetNormalsAttr(), mesh.GetNormalsInterpolation())
    return None
