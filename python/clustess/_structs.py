"""The structs of clustess.h and records.h. A test compares each with the compiler's."""

from ctypes import (
    Structure,
    addressof,
    c_char,
    c_float,
    c_int32,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar

MAX_UV_SETS = 8
MAX_MAP_SIDE = 32768
MAX_RATE = 4096


def _of(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def _counted(pointer: str, count: str) -> list[tuple[str, Any]]:
    return [(pointer, c_void_p), (count, c_size_t)]


class Record(Structure):
    def __repr__(self) -> str:
        shown = (field[0] for field in self._fields_ if field[0] != "reserved")
        return f"{type(self).__name__}({', '.join(f'{n}={getattr(self, n)!r}' for n in shown)})"


class Sized(Structure):
    """Starts as its *_defaults() function does. None leaves a field at that default."""

    _fields_ = _of(c_size_t, "struct_size")
    defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, **fields: Any) -> None:
        super().__init__(sizeof(self), **self.defaults)
        for name, value in fields.items():
            if value is not None:
                assign(self, name, value)

    @property
    def address(self) -> int:
        return addressof(self)


def assign(struct: Structure, name: str, value: Any) -> None:
    """ctypes would wrap an integer round, and names no field in its errors."""
    try:
        setattr(struct, name, value)
    except TypeError:
        raise TypeError(f"{name} cannot be {value!r:.60}, a {type(value).__name__}") from None
    stored = getattr(struct, name)
    if isinstance(stored, int) and stored != value:
        raise ValueError(f"{name} is {value}, which is out of range")


class Error(Structure):
    _fields_ = _of(c_char * 256, "message")


class Allocator(Structure):
    _fields_ = _of(c_void_p, "allocate release user")


class ContextOptions(Sized):
    _fields_ = (
        _of(c_int32, "backend cuda_device")
        + _of(c_uint32, "thread_count flags")
        + _of(Allocator, "host_allocator device_allocator")
        + _of(c_void_p, "parallel_for parallel_for_user cuda_device_uuid")
        + _of(c_uint64, "plan_bytes")
    )
    defaults: ClassVar = {"cuda_device": -1, "plan_bytes": 40_000_000}


class UvSet(Sized):
    _fields_ = _of(c_void_p, "values indices") + _of(c_uint32, "value_count interpolation")
    defaults: ClassVar = {"interpolation": 2}


class Cage(Sized):
    _fields_ = (
        _of(c_uint32, "scheme interpolate_boundary flags point_count")
        + _counted("face_vertex_counts", "face_count")
        + _counted("face_vertex_indices", "face_vertex_index_count")
        + _counted("crease_lengths", "crease_count")
        + _counted("crease_indices", "crease_index_count")
        + _counted("crease_sharpnesses", "crease_sharpness_count")
        + _of(c_void_p, "corner_indices")
        + _counted("corner_sharpnesses", "corner_count")
        + _counted("hole_indices", "hole_count")
        + _of(c_void_p, "face_materials rest_points")
        + _counted("uv_sets", "uv_set_count")
        + _counted("normal_indices", "normal_count")
    )
    defaults: ClassVar = {"interpolate_boundary": 1}


class Warning(Structure):
    _fields_ = _of(c_uint32, "kind count first") + _of(c_char * 244, "message")


class Image(Sized):
    _fields_ = _counted("texels", "row_bytes") + _of(
        c_uint32, "width height format channels udim reserved"
    )
    defaults: ClassVar = {"channels": 1}


class Displacement(Sized):
    _fields_ = (
        _of(c_void_p, "map")
        + _of(c_uint32, "kind uv_set")
        + _of(c_float, "scale bias")
        + _of(c_uint32, "wrap_u wrap_v")
    )
    defaults: ClassVar = {"scale": 1}


class View(Sized):
    _fields_ = (
        _of(c_float * 16, "world_to_clip")
        + _of(c_uint32, "width height reversed_z reserved")
        + _of(c_void_p, "occluders")
    )
    defaults: ClassVar = {"width": 1920, "height": 1080}


class Camera(Sized):
    _fields_ = (
        _of(c_float * 3, "eye target up")
        + _of(c_float, "fov_degrees orthographic_height near_distance far_distance")
        + _of(c_uint32, "reserved")
    )
    defaults: ClassVar = {
        "target": (0, 0, -1),
        "up": (0, 1, 0),
        "fov_degrees": 45,
        "near_distance": 0.01,
        "far_distance": 1e6,
    }


class Tessellation(Sized):
    _fields_ = (
        _of(c_void_p, "mesh points")
        + _of(c_uint32, "point_stride")
        + _of(c_float, "displacement_bound")
        + _of(c_void_p, "previous_points normals previous_normals step_points step_normals")
        + _of(c_uint32, "step_count displacement_offset")
    )
    defaults: ClassVar = {"point_stride": 12}


class Instance(Sized):
    _fields_ = (
        _of(c_uint32, "tessellation")
        + _of(c_float, "rate_scale")
        + _of(c_float * 12, "object_to_world")
        + _of(c_void_p, "live_object_to_world")
    )
    defaults: ClassVar = {"rate_scale": 1, "object_to_world": (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)}


class Amounts(Record):
    _fields_ = _of(c_uint64, "triangles vertices clusters tiles bytes")
    triangles: int
    vertices: int
    clusters: int
    tiles: int
    bytes: int


class Budget(Sized):
    _fields_ = (
        _of(Amounts, "limits") + _of(c_void_p, "cluster_bytes") + _of(c_uint32, "min_rate flags")
    )
    defaults: ClassVar = {"min_rate": 1}


class Dicing(Sized):
    _fields_ = (
        _of(c_void_p, "views")
        + _of(c_uint32, "view_count mode rate")
        + _of(c_float, "segment_length flatness")
        + _of(c_uint32, "max_rate hidden_rate visibility")
        + _of(c_float, "frustum_margin")
        + _of(c_uint32, "flags")
        + _of(c_float, "patience")
        + _of(c_uint32, "reserved")
    )
    defaults: ClassVar = {
        "rate": 4,
        "segment_length": 1,
        "max_rate": MAX_RATE,
        "hidden_rate": 1,
        "visibility": 5,
        "frustum_margin": 0.25,
    }


class Span(Structure):
    _fields_ = _counted("data", "bytes")


class Output(Sized):
    _fields_ = (
        _of(Span, "vertices clusters tiles ranges counts")
        + _of(Span, "indices normals previous_vertices faces instances")
        + _of(Span * MAX_UV_SETS, "uvs")
        + _of(Span, "changes tessellation_changes cluster_ids changed_clusters gone_clusters")
    )


class Primvar(Sized):
    _fields_ = _counted("values", "value_count") + _of(
        c_uint32, "tessellation floats stride interpolation uv_set reserved"
    )
    defaults: ClassVar = {"floats": 1, "interpolation": 2}


class PlainMesh(Sized):
    _fields_ = (
        _of(c_uint32, "vertex_count triangle_count")
        + _of(c_void_p, "vertices normals previous_vertices")
        + _of(c_void_p * MAX_UV_SETS, "uvs")
        + _of(c_void_p, "first_copies indices materials faces frame_vertices")
    )


class Cluster(Record):
    _fields_ = (
        _of(c_uint32, "tessellation material first_vertex first_triangle first_tile")
        + _of(c_uint16, "topology vertex_count triangle_count")
        + _of(c_uint8, "tile_count tile_width tile_height")
        + _of(c_uint8 * 3, "reserved")
    )


class Tile(Record):
    _fields_ = (
        _of(c_uint32, "face")
        + _of(c_uint16, "subface")
        + _of(c_uint8, "patch_type flags")
        + _of(c_uint16, "x y grid_width grid_height")
        + _of(c_uint16 * 4, "rates")
        + _of(c_uint32, "patch cluster")
    )


class Range(Record):
    _fields_ = _of(c_uint32, "first_cluster cluster_count first_tile tile_count") + _of(
        c_uint32, "first_vertex vertex_count first_triangle triangle_count"
    )


class Counts(Record):
    _fields_ = (
        _of(Amounts, "used demand")
        + _of(c_uint32, "collapsed_triangles max_rate_edges")
        + _of(c_float, "rate_scale")
        + _of(c_uint32, "inactive_triangles")
        + _of(c_uint32 * 8, "reserved")
    )
    used: Amounts
    demand: Amounts
    collapsed_triangles: int
    max_rate_edges: int
    rate_scale: float
    inactive_triangles: int


class Changes(Record):
    _fields_ = (
        _of(c_uint32, "scene frame is_whole changed_tessellations")
        + _of(c_uint32, "new_clusters moved_clusters mended_clusters gone_clusters")
        + _of(c_uint32, "rewritten_triangles cluster_end tile_end vertex_end")
        + _of(c_uint32 * 4, "reserved")
    )
    is_whole: int
    changed_tessellations: int
    new_clusters: int
    moved_clusters: int
    mended_clusters: int
    gone_clusters: int
    rewritten_triangles: int
