"""Displacement maps, and how a material wears one."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _library, _structs
from ._context import Context

DisplacementKind = Literal["along_normal", "object_space", "tangent_space"]
Wrap = Literal["repeat", "clamp", "mirror", "black"]
_FORMATS = ("uint8", "uint16", "float32")


def _texels(name: str, given: ArrayLike) -> NDArray[Any]:
    array = _checks.numbers(name, given, None)
    _checks.check_shape(name, array.shape, [None] * (3 if array.ndim > 2 else 2))
    stored = "float32" if array.dtype.kind == "f" else array.dtype.name
    if stored not in _FORMATS:
        raise TypeError(f"{name} holds {array.dtype}, but must hold uint8, uint16 or floats")
    return _checks.packed(np.atleast_3d(array), stored)


class Map:
    """A copy of one image, or of several by UDIM number.

    An image is (height, width) or (height, width, channels), with its top row first.
    Integers read as 0 to 1.
    """

    def __init__(self, context: Context, images: ArrayLike | Mapping[int, ArrayLike]) -> None:
        self.context = _checks.instance("context", context, Context)
        if isinstance(images, Mapping):
            tiles = {udim: _texels(f"images[{udim}]", image) for udim, image in images.items()}
        else:
            tiles = {0: _texels("the image", images)}
        described = (
            _structs.Image(
                texels=texels.ctypes.data,
                height=texels.shape[0],
                width=texels.shape[1],
                channels=texels.shape[2],
                format=_FORMATS.index(texels.dtype.name),
                udim=udim,
            )
            for udim, texels in tiles.items()
        )
        structs = (_structs.Image * len(tiles))(*described)
        pointer = _library.create("map", context._pointer, structs, len(structs))
        self._handle = context._own("map", pointer)


@dataclass(frozen=True)
class Displacement:
    """Moves vertices by scale * texel + bias, in object space."""

    map: Map
    scale: float = 1
    bias: float = 0
    _: KW_ONLY
    kind: DisplacementKind = "along_normal"
    uv_set: int = 0
    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"

    def _describe(self) -> _structs.Displacement:
        return _structs.Displacement(
            map=_checks.instance("map", self.map, Map)._handle.pointer,
            kind=_checks.choice("kind", self.kind, DisplacementKind),
            uv_set=self.uv_set,
            scale=self.scale,
            bias=self.bias,
            wrap_u=_checks.choice("wrap_u", self.wrap_u, Wrap),
            wrap_v=_checks.choice("wrap_v", self.wrap_v, Wrap),
        )
