"""Scenes."""

from collections.abc import Sequence
from ctypes import byref, c_uint32
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _library, _structs
from ._context import Context
from ._displacement import Displacement
from ._frame import Frame
from ._memory import Floats, Input
from ._mesh import Mesh
from ._settings import LIMITS, Budget, Dicing

_MOST_FITTED_TRIANGLES = 250_000_000  # as in the command


@dataclass(frozen=True, eq=False)
class Tessellation:
    """One mesh in one pose, which is its cage's unless `points` and `normals` are given.

    Every frame reads the arrays again, so change them in place to animate. Contiguous float32 in
    the back end's own memory is not copied. Arrays are (n, 3), and those of steps (steps, n, 3).
    """

    mesh: Mesh
    points: Floats | None = None
    _: KW_ONLY
    previous_points: Floats | None = None
    step_points: Floats | None = None
    normals: Floats | None = None
    previous_normals: Floats | None = None
    step_normals: Floats | None = None
    displacement_offset: int = 0

    def _describe(self) -> tuple[_structs.Tessellation, list[Input]]:
        """With the arrays that were given."""
        mesh = _checks.instance("mesh", self.mesh, Mesh)
        normals = mesh._normals or mesh._points
        inputs: dict[str, Input] = {}
        steps = None
        for name, rest_pose in (("points", mesh._points), ("normals", normals)):
            for prefix in ("", "previous_", "step_"):
                if (given := getattr(self, prefix + name)) is not None:
                    shape = [steps, *rest_pose.shape] if prefix == "step_" else rest_pose.shape
                    own = inputs[prefix + name] = Input(mesh.context, prefix + name, given, shape)
                    steps = own.shape[0] if prefix == "step_" else steps
        struct = _structs.Tessellation(
            mesh=mesh._handle.pointer,
            points=mesh._points.address,
            normals=mesh._normals and mesh._normals.address,
            step_count=steps,
            displacement_offset=self.displacement_offset,
        )
        for name, own in inputs.items():
            setattr(struct, name, own.address)
        return struct, list(inputs.values())


@dataclass
class _Reads:
    """What a scene's frames may read, which has to outlive it."""

    current: dict[int, object] = field(default_factory=dict)
    until_commit: list[object] = field(default_factory=list)


def _describe_instance(
    tessellation: int, transform: ArrayLike | None, rate_scale: float
) -> _structs.Instance:
    struct = _structs.Instance(tessellation=tessellation, rate_scale=rate_scale)
    if transform is not None:
        rows = _checks.floats("transform", transform, [None, 4])
        if len(rows) != 3 and rows[3:].tolist() != [[0, 0, 0, 1]]:
            raise ValueError(
                "transform multiplies column vectors: it is (3, 4), or (4, 4) with a last row of"
                f" 0 0 0 1, and not {rows.tolist()}"
            )
        struct.object_to_world = tuple(rows[:3].ravel().tolist())
    return struct


class Scene:
    """Tessellations, and their instances. The next frame or measurement commits any edits.

    Ids count from 0, and are used again after a removal.
    """

    def __init__(self, context: Context) -> None:
        self.context = _checks.instance("context", context, Context)
        self._reads = _Reads()
        self._copies: dict[int, list[Input]] = {}
        with context._lock:
            self._pointer = _library.create("scene", context._pointer)
        self._handle = context._own("scene", self._pointer, needs=self._reads)
        self._budget = Budget()
        self._dicing = Dicing()
        self._is_edited = True
        self._commits = 0
        self._turns = 0  # of calls that use the scratch memory of the last frame

    def _edit(self, name: str, *arguments: Any) -> None:
        with self.context._lock:
            _library.call("scene_" + name, self._pointer, *arguments)
            self._is_edited = True

    def _hold(self, number: int, mesh: Mesh | None, inputs: Sequence[Input]) -> None:
        self._reads.until_commit.append(self._reads.current.pop(number, None))
        self._reads.current[number] = (mesh, inputs)
        self._copies.pop(number, None)
        if copies := [own for own in inputs if own.is_copy]:
            self._copies[number] = copies

    def add_tessellation(self, tessellation: Tessellation | Mesh) -> int:
        """A mesh stands for its rest pose. It has no triangles until it has an instance."""
        if isinstance(tessellation, Mesh):
            tessellation = Tessellation(tessellation)
        struct, inputs = _checks.instance("tessellation", tessellation, Tessellation)._describe()
        number = c_uint32()
        with self.context._lock:
            self._edit("add_tessellation", struct.address, byref(number))
            self._hold(number.value, tessellation.mesh, inputs)
        return number.value

    def set_tessellation(self, number: int, tessellation: Tessellation) -> None:
        struct, inputs = _checks.instance("tessellation", tessellation, Tessellation)._describe()
        with self.context._lock:
            self._edit("set_tessellation", _checks.unsigned("number", number), struct.address)
            self._hold(number, tessellation.mesh, inputs)

    def remove_tessellation(self, number: int) -> None:
        with self.context._lock:
            self._edit("remove_tessellation", _checks.unsigned("number", number))
            self._hold(number, None, [])

    def add_instance(
        self, tessellation: int, transform: ArrayLike | None = None, rate_scale: float = 1
    ) -> int:
        """`transform` is (3, 4) or (4, 4), and multiplies column vectors."""
        struct, number = _describe_instance(tessellation, transform, rate_scale), c_uint32()
        self._edit("add_instance", struct.address, byref(number))
        return number.value

    def set_instance(
        self,
        number: int,
        tessellation: int,
        transform: ArrayLike | None = None,
        rate_scale: float = 1,
    ) -> None:
        struct = _describe_instance(tessellation, transform, rate_scale)
        self._edit("set_instance", _checks.unsigned("number", number), struct.address)

    def remove_instance(self, number: int) -> None:
        self._edit("remove_instance", _checks.unsigned("number", number))

    def set_displacement(self, material: int, displacement: Displacement | None) -> None:
        struct = None
        if displacement is not None:
            struct = _checks.instance("displacement", displacement, Displacement)._describe()
        number = _checks.unsigned("material", material)
        self._edit("set_displacement", number, None if struct is None else struct.address)

    def set_budget(self, budget: Budget) -> None:
        struct = _checks.instance("budget", budget, Budget)._describe()
        with self.context._lock:
            self._edit("set_budget", struct.address)
            self._budget = replace(budget, uv_sets=tuple(budget.uv_sets))

    def fit_budget(self, dicing: Dicing, budget: Budget) -> None:
        """Sets `budget`, lowered to what this one frame takes, so that no memory goes unused.

        A budget with no limit has one of 250 million triangles here.
        """
        if not any(getattr(_checks.instance("budget", budget, Budget), n) for n in LIMITS):
            budget = replace(budget, triangles=_MOST_FITTED_TRIANGLES)
        with self.context._lock:
            unlimited: dict[str, Any] = dict.fromkeys(LIMITS, 0)
            self.set_budget(replace(budget, **unlimited))
            measured = self.measure(dicing)
            demand = {name: getattr(measured, name) for name in LIMITS}
            fits = all(not 0 < getattr(budget, name) < demand[name] for name in LIMITS)
            self.set_budget(replace(budget, **demand) if fits else budget)

    def mark_moved(self, tessellations: Sequence[int]) -> None:
        """Tells the next kept frame whose points have changed in place."""
        numbers = _checks.integers("tessellations", tessellations, None, np.uint32)
        with self.context._lock:
            _library.call(
                "scene_mark_moved",
                self._pointer,
                numbers.ctypes.data,
                len(numbers),
                self.context._stream,
            )

    def _commit(self) -> None:
        if self._is_edited:
            _library.call("scene_commit", self._pointer, self.context._stream)
            self._is_edited = False
            self._commits += 1
            self._reads.until_commit.clear()

    def _prepare(self, dicing: Dicing | None) -> None:
        self._turns += 1
        self._commit()
        if dicing is not None and dicing is not self._dicing:
            struct, _views = _checks.instance("dicing", dicing, Dicing)._described
            _library.call("scene_set_dicing", self._pointer, struct.address, self.context._stream)
            self._dicing = dicing
        for copies in self._copies.values():
            for own in copies:
                own.refresh()

    def measure(self, dicing: Dicing | None = None) -> _structs.Amounts:
        """The smallest limits that would leave a frame unscaled."""
        demand = _structs.Amounts()
        with self.context._lock:
            self._prepare(dicing)
            _library.call("scene_measure", self._pointer, byref(demand), self.context._stream)
        return demand

    def tessellate(self, dicing: Dicing | None = None, *, into: Frame | None = None) -> Frame:
        """One frame, with the last dicing if none is given. On CUDA it is only queued.

        Without `into`, it allocates all that the budget allows. With it, it overwrites that frame,
        and the arrays that were taken from it.
        """
        if into is not None and _checks.instance("into", into, Frame)._scene is not self:
            raise ValueError("into is a frame of another scene")
        context = self.context
        with context._lock:
            self._prepare(dicing)
            frame = into or Frame(self)
            _library.call("scene_tessellate", self._pointer, frame._address, context._stream)
            frame._counts, frame._budget = None, self._budget
            frame._commit, frame._turn = self._commits, self._turns
        return frame
