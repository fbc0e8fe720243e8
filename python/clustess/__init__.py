"""Subdivision cages to watertight micro-triangles: libclustess for NumPy and DLPack.

`dice` takes one cage to a plain mesh. A `Scene` dices many, every frame. `clustess.usd` reads USD.
"""

from ._context import Context
from ._dice import dice
from ._displacement import Displacement, Map
from ._frame import Frame, PlainMesh
from ._library import (
    BudgetTooSmallError,
    DeviceError,
    Error,
    InvalidArgumentError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._library import version as _version
from ._memory import Array
from ._mesh import Cage, Mesh, MeshWarning, UvSet
from ._scene import Scene, Tessellation
from ._settings import Budget, Dicing, View
from ._structs import Amounts, Changes, Counts

__version__: str = _version().decode()
__all__ = [
    "Amounts",
    "Array",
    "Budget",
    "BudgetTooSmallError",
    "Cage",
    "Changes",
    "Context",
    "Counts",
    "DeviceError",
    "Dicing",
    "Displacement",
    "Error",
    "Frame",
    "InvalidArgumentError",
    "Map",
    "Mesh",
    "MeshWarning",
    "OutOfMemoryError",
    "PlainMesh",
    "Scene",
    "Tessellation",
    "UnsupportedError",
    "UvSet",
    "View",
    "dice",
]
