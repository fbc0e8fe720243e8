"""What a scene's frame has written."""

from ctypes import byref, sizeof
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _checks, _library, _structs
from ._memory import Array, Floats, Input, view_of

if TYPE_CHECKING:
    from ._scene import Scene

Interpolation = Literal["uniform", "varying", "vertex", "face_varying"]
Summary = TypeVar("Summary", _structs.Counts, _structs.Changes)
_VECTOR, _PAIR, _TRIANGLE = (np.float32, (3,)), (np.float32, (2,)), (np.uint32, (3,))


@dataclass(frozen=True, eq=False)
class PlainMesh:
    """One tessellation as indexed triangles on the host: see clustess_plain_mesh.

    What the budget did not ask for is None, or absent from `uvs`, whose keys are the sets' numbers.
    """

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32] | None
    previous_vertices: NDArray[np.float32] | None
    uvs: dict[int, NDArray[np.float32]]
    first_copies: NDArray[np.uint32]
    indices: NDArray[np.uint32]
    materials: NDArray[np.uint32]
    faces: NDArray[np.uint32]
    frame_vertices: NDArray[np.uint32]


class Frame:
    """The buffers of docs/buffers.md, from `Scene.tessellate`. Reading any waits for the frame."""

    def __init__(self, scene: "Scene") -> None:
        self._scene, self._context = scene, scene.context
        self._output = _structs.Output()
        self._address = self._output.address
        _library.call("output_create", scene._pointer, self._address)
        self._handle = self._context._own(
            "output", self._context._pointer, self._address, needs=self._output
        )
        self._counts_address = self._output.counts.data
        self._counts: _structs.Counts | None = None
        self._budget = scene._budget
        self._commit = self._turn = -1

    def _fetch(self, summary: Summary, address: int) -> Summary:
        self._context._copy("buffer_download", byref(summary), address, sizeof(summary))
        return summary

    @property
    def counts(self) -> _structs.Counts:
        counts = self._counts
        if counts is None:
            counts = self._counts = self._fetch(_structs.Counts(), self._counts_address)
        return counts

    @property
    def changes(self) -> _structs.Changes:
        """Of a kept frame."""
        self._require("kept")
        return self._fetch(_structs.Changes(), self._output.changes.data)

    def _require(self, flag: str) -> None:
        if not getattr(self._budget, flag):
            raise ValueError(f"that needs Budget({flag}=True)")

    def _rows(self, name: str, element: Any, count: int | None = None, flag: str = "") -> Array:
        if flag:
            self._require(flag)
        return self._array(getattr(self._output, name), element, count)

    def _array(self, span: _structs.Span, element: Any, count: int | None) -> Array:
        room = span.bytes // np.dtype(element).itemsize
        return Array(self._context, view_of(self._handle, span.data, room, element)[:count])

    def _end(self, in_counts: str, in_changes: str) -> int:
        kept = self._budget.kept
        return int(
            getattr(self.changes, in_changes) if kept else getattr(self.counts.used, in_counts)
        )

    @property
    def _vertex_end(self) -> int:
        return self._end("vertices", "vertex_end")

    @property
    def vertices(self) -> Array:
        return self._rows("vertices", _VECTOR, self._vertex_end)

    @property
    def normals(self) -> Array:
        return self._rows("normals", _VECTOR, self._vertex_end, "normals")

    @property
    def previous_vertices(self) -> Array:
        return self._rows("previous_vertices", _VECTOR, self._vertex_end, "previous_vertices")

    @property
    def faces(self) -> Array:
        return self._rows("faces", np.uint32, self._vertex_end, "faces")

    def uvs(self, uv_set: int = 0) -> Array:
        if uv_set not in self._budget.uv_sets:
            raise ValueError(f"that needs Budget(uv_sets=[{uv_set}])")
        return self._array(self._output.uvs[uv_set], _PAIR, self._vertex_end)

    @property
    def indices(self) -> Array:
        """In a kept frame, only the rows within `ranges` mean anything."""
        count = None if self._budget.kept else self.counts.used.triangles
        return self._rows("indices", _TRIANGLE, count, "indices")

    @property
    def clusters(self) -> Array:
        return self._rows("clusters", _structs.Cluster, self._end("clusters", "cluster_end"))

    @property
    def tiles(self) -> Array:
        return self._rows("tiles", _structs.Tile, self._end("tiles", "tile_end"))

    @property
    def ranges(self) -> Array:
        return self._rows("ranges", _structs.Range)

    @property
    def tessellation_changes(self) -> Array:
        return self._rows("tessellation_changes", np.uint32, None, "kept")

    @property
    def cluster_ids(self) -> Array:
        return self._rows("cluster_ids", np.uint32, None, "kept")

    @property
    def changed_clusters(self) -> Array:
        own = self.changes
        count = own.new_clusters + own.moved_clusters + own.mended_clusters
        return self._rows("changed_clusters", np.uint32, count)

    @property
    def gone_clusters(self) -> Array:
        return self._rows("gone_clusters", np.uint32, self.changes.gone_clusters)

    def _call(self, name: str, *arguments: Any) -> None:
        scene = self._scene
        with self._context._lock:
            if self._commit != scene._commits:
                raise ValueError("the scene has been edited and committed since this frame")
            _library.call(name, scene._pointer, self._address, *arguments, self._context._stream)

    def plain_mesh(self, tessellation: int = 0) -> PlainMesh:
        made = _structs.PlainMesh()
        self._call(
            "plain_mesh_create", _checks.unsigned("tessellation", tessellation), made.address
        )
        context = self._context
        owner = context._own("plain_mesh", context._pointer, made.address, needs=made)

        def by_vertex(address: int, element: Any) -> NDArray[Any]:
            return view_of(owner, address, made.vertex_count, element)

        def by_triangle(address: int, element: Any) -> NDArray[Any]:
            return view_of(owner, address, made.triangle_count, element)

        return PlainMesh(
            vertices=by_vertex(made.vertices, _VECTOR),
            normals=made.normals and by_vertex(made.normals, _VECTOR),
            previous_vertices=made.previous_vertices and by_vertex(made.previous_vertices, _VECTOR),
            uvs={number: by_vertex(uvs, _PAIR) for number, uvs in enumerate(made.uvs) if uvs},
            first_copies=by_vertex(made.first_copies, np.uint32),
            indices=by_triangle(made.indices, _TRIANGLE),
            materials=by_triangle(made.materials, np.uint32),
            faces=by_triangle(made.faces, np.uint32),
            frame_vertices=by_triangle(made.frame_vertices, _TRIANGLE),
        )

    def fill_step(self, step: int) -> None:
        """Overwrites `vertices` and `normals` with those of one time step."""
        with self._context._lock:
            if self._turn != self._scene._turns:
                raise ValueError("a step must follow its frame, with no dicing or frame between")
            self._call("scene_fill_step", _checks.unsigned("step", step))

    def primvar(
        self,
        tessellation: int,
        values: Floats,
        interpolation: Interpolation = "vertex",
        uv_set: int = 0,
    ) -> Array:
        """Interpolates `values`, which are (n, 1 to 4).

        The rows are those of `vertices`, and only this tessellation's are written.
        """
        context = self._context
        source = Input(context, "values", values, [None, None])
        primvar = _structs.Primvar(
            values=source.address,
            value_count=source.shape[0],
            floats=source.shape[1],
            tessellation=tessellation,
            interpolation=_checks.choice("interpolation", interpolation, Interpolation),
            uv_set=uv_set,
        )
        if not 1 <= primvar.floats <= 4:
            raise ValueError(f"values has the shape {source.shape}, but a row has 1 to 4 floats")
        element = np.dtype((np.float32, (primvar.floats,)))
        room = len(self._rows("vertices", _VECTOR))
        written = context._allocate(room * element.itemsize)
        span = _structs.Span(written.pointer, room * element.itemsize)
        self._call("scene_write_primvars", primvar.address, 1, span)
        context._wait(written.pointer)  # `source` goes when this returns.
        return Array(context, view_of(written, written.pointer, self._vertex_end, element))
