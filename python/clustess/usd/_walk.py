"""Which meshes a stage draws, and where."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom

# Unlike the default, this finds the children of a prototype that lies under an `over`.
_CHILDREN = Usd.TraverseInstanceProxies(
    Usd.PrimIsActive & Usd.PrimIsLoaded & Usd.PrimHasDefiningSpecifier
)
_IDENTITY = np.eye(4)[None]


class Drawn(NamedTuple):
    prim: Usd.Prim
    transforms: NDArray[np.float64]  # (n, 4, 4), for row vectors, as in USD


@dataclass
class Walk:
    time: Usd.TimeCode
    purposes: Collection[str]
    takes_invisible: bool
    report: Callable[[Usd.Prim, str], None]

    def meshes(self, stage: Usd.Stage) -> Iterator[Drawn]:
        for prim in stage.GetPseudoRoot().GetChildren():
            yield from self._under(prim, _IDENTITY, "default", ())

    def _under(
        self,
        prim: Usd.Prim,
        transforms: NDArray[np.float64],
        purpose: str,
        instancers: tuple[Usd.Prim, ...],
    ) -> Iterator[Drawn]:
        if imageable := UsdGeom.Imageable(prim):
            is_invisible = imageable.GetVisibilityAttr().Get(self.time) == "invisible"
            if is_invisible and not self.takes_invisible:
                return
            if imageable.GetPurposeAttr().HasAuthoredValue():
                purpose = imageable.GetPurposeAttr().Get()
        if xformable := UsdGeom.Xformable(prim):
            parents = _IDENTITY if xformable.GetResetXformStack() else transforms
            transforms = np.array(xformable.GetLocalTransformation(self.time)) @ parents
        if prim.IsA(UsdGeom.PointInstancer):
            yield from self._instances(prim, transforms, purpose, instancers)
            return
        if prim.IsA(UsdGeom.Mesh) and purpose in self.purposes:
            yield Drawn(prim, transforms)
        for child in prim.GetFilteredChildren(_CHILDREN):
            if child.GetSpecifier() != Sdf.SpecifierClass:
                yield from self._under(child, transforms, purpose, instancers)

    def _instances(
        self,
        prim: Usd.Prim,
        transforms: NDArray[np.float64],
        purpose: str,
        instancers: tuple[Usd.Prim, ...],
    ) -> Iterator[Drawn]:
        if prim in instancers:
            self.report(prim, "the instancer is one of its own prototypes")
            return
        instancer = UsdGeom.PointInstancer(prim)
        numbers = np.array(instancer.GetProtoIndicesAttr().Get(self.time) or [], int)
        placed = np.array(
            instancer.ComputeInstanceTransformsAtTime(
                self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
            )
        ).reshape(-1, 4, 4)
        mask = [] if self.takes_invisible else instancer.ComputeMaskAtTime(self.time)
        if len(placed) != len(numbers) or len(mask) not in (0, len(numbers)):
            self.report(prim, "its protoIndices do not match its other arrays, or its prototypes")
            return
        if len(mask):
            numbers = np.where(mask, numbers, -1)
        for number, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            if not (prototype := prim.GetStage().GetPrimAtPath(path)):
                self.report(prim, f"its prototype {path} does not exist")
            elif prototype.IsActive():
                copies = (placed[numbers == number, None] @ transforms).reshape(-1, 4, 4)
                for drawn in self._under(prototype, _IDENTITY, purpose, (*instancers, prim)):
                    in_world = drawn.transforms[:, None] @ copies
                    yield Drawn(drawn.prim, in_world.reshape(-1, 4, 4))
