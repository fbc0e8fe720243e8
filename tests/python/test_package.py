"""The package without USD."""

import gc
import itertools
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE_POINTS, SQUARE, cube, is_closed, quad, scene_of, sorted_rows, volume

import clustess
from clustess import Budget, Dicing, Displacement, Map, Mesh, Scene, Tessellation, UvSet, View

STEADY = Dicing(rate=4, deterministic=True)
EDGES = {"crease_lengths": [5], "crease_indices": [0, 1, 3, 2, 0], "crease_sharpnesses": [10]}


def test_a_cube_becomes_a_closed_mesh_on_its_limit_surface(context):
    mesh = clustess.dice(cube(), Dicing(rate=8), context=context)
    assert mesh.indices.shape == (6 * 128, 3)
    assert is_closed(mesh.indices)
    assert np.linalg.norm(mesh.vertices - 0.5, axis=1).min() < 1e-6
    assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, 1e-6)
    assert mesh.previous_vertices is None
    assert mesh.uvs == {}


@pytest.mark.parametrize(
    ("fields", "point"),
    [
        ({"scheme": "bilinear"}, (1, 1, 1)),
        ({"scheme": "none"}, (1, 1, 1)),
        ({"corner_indices": [7], "corner_sharpnesses": [10]}, (1, 1, 1)),
        (EDGES, (2 / 3, 2 / 3, -1)),
    ],
)
def test_schemes_and_tags_reach_the_library(context, fields, point):
    vertices = clustess.dice(cube(**fields), STEADY, context=context).vertices
    assert np.linalg.norm(vertices - point, axis=1).min() < 1e-6


def test_holes_materials_and_winding_reach_the_library(context):
    cage = cube(hole_indices=[2], face_materials=np.arange(6) * 10)
    mesh = clustess.dice(cage, STEADY, context=context)
    assert set(mesh.faces) == {0, 1, 3, 4, 5}
    assert_array_equal(mesh.materials, 10 * mesh.faces)
    turned = clustess.dice(cube(scheme="bilinear", left_handed=True), STEADY, context=context)
    assert volume(turned.vertices, turned.indices) == pytest.approx(-8)


def test_any_layout_of_numbers_gives_the_same_mesh(context):
    expected = clustess.dice(cube(), STEADY, context=context).vertices
    wide = np.pad(CUBE_POINTS, ((0, 0), (0, 2)))[:, :3]
    for points in (CUBE_POINTS.tolist(), wide, CUBE_POINTS.astype(">f8"), CUBE_POINTS.astype(int)):
        cage = cube(points=points, face_vertex_counts=np.full(6, 4, np.uint8))
        assert_array_equal(clustess.dice(cage, STEADY, context=context).vertices, expected)
        frame = scene_of(context, cube(), points=points).tessellate(STEADY)
        assert_array_equal(frame.plain_mesh().vertices, expected)


@pytest.mark.parametrize(
    ("image", "fields", "moved"),
    [
        (np.full((2, 2), 51, np.uint8), {}, (0, 0, 1.4)),
        (np.full((2, 2), 13107, ">u2"), {}, (0, 0, 1.4)),
        ({1001: [[0.25]]}, {}, (0, 0, 1.5)),
        ([[[1.0, 2, 3]]], {"kind": "object_space"}, (3, 5, 7)),
    ],
)
def test_maps_displace(context, image, fields, moved):
    displacement = Displacement(Map(context, image), 2, 1, **fields)
    mesh = clustess.dice(quad(face_materials=[7]), STEADY, displacement=displacement)
    assert_allclose(mesh.vertices - np.pad(mesh.uvs[0], ((0, 0), (0, 1))), [moved] * 25, atol=1e-6)


def test_an_images_first_row_is_at_the_top(context):
    displacement = Displacement(Map(context, [[1.0], [0.0]]), wrap_u="mirror", wrap_v="clamp")
    mesh = clustess.dice(quad(), Dicing(rate=16), displacement=displacement)
    assert_allclose(mesh.vertices[:, 2], np.clip(2 * mesh.vertices[:, 1] - 0.5, 0, 1), atol=1e-6)


def test_warnings_are_passed_on(context):
    cage = cube(corner_indices=[99], corner_sharpnesses=[1], skip_bad_parts=True)
    assert [own[:3] for own in Mesh(context, cage).warnings] == [("skipped_corner", 1, 0)]
    with pytest.warns(UserWarning, match="corner"):
        clustess.dice(cage, STEADY, context=context)
    with pytest.warns(UserWarning, match="scaled the rates"):
        mesh = clustess.dice(cube(), Dicing(rate=99), budget=Budget(triangles=999), context=context)
    assert 700 < len(mesh.indices) <= 999
    unshared = UvSet(CUBE_POINTS[cube().face_vertex_indices, :2], range(24))
    assert Mesh(context, cube(uv_sets=[unshared])).warnings[0].kind == "unwelded_uvs"
    assert Mesh(context, cube(uv_sets=[unshared], weld_uvs=True)).warnings == []


def test_rates_follow_lengths_views_and_instances(context):
    scene = scene_of(context, quad())
    assert scene.measure(Dicing(edge_length=0.101)).triangles == 200
    view = View.look_at((0.5, 0.5, 5), (0.5, 0.5, 0), width=99, height=99, orthographic_height=2.5)
    assert scene.measure(Dicing(views=[view])).triangles == 2 * 40**2
    assert scene.measure(Dicing(views=[view], pixels=1.3, nested=True)).triangles == 2 * 32**2
    scene.set_instance(0, 0, [[1, 0, 0, 50], [0, 1, 0, 0], [0, 0, 1, 0]])
    assert scene.measure(Dicing(views=[view], hidden_rate=3)).triangles == 18
    assert scene.measure(Dicing(views=[view], hide_outside_frustum=False)).triangles == 2 * 40**2
    scene.set_instance(0, 0, np.diag([1, -1, -1, 1]), rate_scale=2)
    assert scene.measure(Dicing(rate=4)).triangles == 128
    assert scene.measure(Dicing(rate=4, views=[view], hide_back_facing=True)).triangles == 2
    scene.remove_instance(0)
    scene.remove_tessellation(0)
    assert scene.tessellate().vertices.shape == (0, 3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_frames_follow_points_that_change_in_place(context, dtype):
    points = CUBE_POINTS.astype(dtype)
    budget = Budget(triangles=999, indices=True, previous_vertices=True, faces=True, normals=True)
    scene = scene_of(context, cube(), budget, points=points, previous_points=CUBE_POINTS)
    frame = scene.tessellate(STEADY)
    first = np.array(frame.vertices)
    points *= 2
    assert scene.tessellate(into=frame) is frame
    assert_array_equal(frame.vertices, 2 * first)
    assert_array_equal(frame.previous_vertices, first)
    plain = frame.plain_mesh()
    assert_array_equal(np.asarray(frame.vertices)[frame.indices], plain.vertices[plain.indices])
    assert (np.sum(np.asarray(frame.normals) * first, 1) > 0.8).all()
    assert set(np.asarray(frame.faces)) == set(np.asarray(frame.tiles)["face"]) == set(range(6))
    assert np.asarray(frame.clusters)["triangle_count"].sum() == frame.counts.used.triangles == 192
    assert np.asarray(frame.ranges)["vertex_count"].tolist() == [len(first)]


def test_kept_frames_list_what_changed(context):
    points = CUBE_POINTS.copy()
    scene = scene_of(context, cube(), Budget(triangles=9999, kept=True), points=points)
    frame = scene.tessellate(Dicing(rate=16, nested=True))
    first = frame.plain_mesh().vertices
    assert scene.tessellate(into=frame).changes.rewritten_triangles == 0
    points *= 2
    scene.mark_moved([0])
    scene.tessellate(into=frame)
    assert len(frame.changed_clusters) == frame.changes.moved_clusters == 12
    assert np.asarray(frame.tessellation_changes).tolist() == [2]
    assert_array_equal(frame.plain_mesh().vertices, 2 * first)
    scene.tessellate(Dicing(rate=4, nested=True), into=frame)
    assert len(frame.gone_clusters) == 12
    assert np.asarray(frame.clusters)[np.asarray(frame.cluster_ids)[0]]["triangle_count"] == 192


def test_steps_and_primvars_share_the_frames_rows(context):
    cage = quad(uv_sets=[UvSet(SQUARE, range(4)), UvSet(4, [3, 2, 1, 0])])
    steps = [cage.points, cage.points + 5]
    scene = scene_of(context, cage, Budget(triangles=99, uv_sets=[0]), step_points=steps)
    frame = scene.tessellate(STEADY)
    uvs = np.array(frame.uvs())
    assert_allclose(frame.primvar(0, SQUARE, "varying"), uvs, atol=1e-6)
    assert_allclose(frame.primvar(0, SQUARE[::-1], "face_varying", 1), uvs, atol=1e-6)
    assert_array_equal(frame.primvar(0, [[7]], "uniform")[3:5], [[7], [7]])
    frame.fill_step(1)
    assert_allclose(np.asarray(frame.vertices)[:, :2], uvs + 5, atol=1e-6)
    scene.measure()
    with pytest.raises(ValueError, match="must follow its frame"):
        frame.fill_step(0)
    scene.remove_instance(0)
    scene.measure()
    with pytest.raises(ValueError, match="committed since"):
        frame.primvar(0, SQUARE)


def test_a_polygon_mesh_takes_its_cages_normals_or_a_poses(context):
    cage = quad(scheme="none", normals=[(3, 0, 4)], normal_indices=[0] * 4)
    for pose, normal in (({}, (0.6, 0, 0.8)), ({"normals": [(0, 3, 4)]}, (0, 0.6, 0.8))):
        scene = scene_of(context, cage, Budget(triangles=99, normals=True), **pose)
        assert_allclose(scene.tessellate(Dicing(rate=1)).normals, [normal] * 6, atol=1e-6)


def test_dlpack_lends_a_frames_own_memory_in_both_directions(context):
    source = scene_of(context, quad(), Budget(triangles=99))
    corners = source.tessellate(Dicing(rate=1))
    cage = clustess.Cage(np.zeros((4, 3)), [4], [0, 1, 3, 2])
    scene = scene_of(context, cage, points=corners.vertices)
    assert scene._copies == {}
    source.set_tessellation(0, Tessellation(Mesh(context, quad()), quad().points + 3))
    source.tessellate(into=corners)
    del source, corners
    made = scene.tessellate(Dicing(rate=1))
    assert_allclose(sorted_rows(made.vertices), sorted_rows(quad().points + 3), atol=1e-6)
    if context.backend == "cpu":
        assert np.shares_memory(np.from_dlpack(made.vertices), np.asarray(made.vertices))
        assert np.from_dlpack(made.clusters).shape == (1, 32)


def test_pytorch_shares_points_and_outputs_on_any_stream(context):
    torch = pytest.importorskip("torch")
    points = torch.tensor(CUBE_POINTS, device=context.backend)
    stream = torch.cuda.Stream() if context.backend == "cuda" else None
    if stream:
        context = clustess.Context("cuda", stream=stream.cuda_stream)
        for bad, words in ((points.double(), "float64"), (points.T.contiguous().T, "contiguous")):
            with pytest.raises((TypeError, ValueError), match=words):
                scene_of(context, cube(), points=bad)
        with pytest.raises(ValueError, match="on a GPU"):
            scene_of(clustess.Context("cpu"), cube(), points=points)
    scene = scene_of(context, cube(), Budget(triangles=10**7), points=points)
    frame = scene.tessellate(Dicing(rate=900, deterministic=True))
    vertices = torch.from_dlpack(frame.vertices)
    first = vertices.clone()
    assert vertices.data_ptr() == frame._output.vertices.data
    with torch.cuda.stream(stream):
        if stream:
            stream.wait_stream(torch.cuda.default_stream())
        points *= 2
    scene.tessellate(into=frame)
    assert torch.equal(torch.from_dlpack(frame.vertices), 2 * first)
    del scene, frame, context
    gc.collect()
    assert torch.equal(vertices, 2 * first)


BAD_CAGES = [
    (
        {"points": CUBE_POINTS[:, :2]},
        ValueError,
        "points has the shape (8, 2), but must have (n, 3)",
    ),
    ({"points": "cube"}, TypeError, "points holds <U4"),
    ({"points": [[1, 2, 3], [1]]}, TypeError, "points is no array"),
    ({"face_vertex_counts": [4.0] * 6}, TypeError, "face_vertex_counts holds float64"),
    ({"face_vertex_indices": [2**32] * 24}, ValueError, "holds 4294967296, which does not fit"),
    ({"face_vertex_indices": [8] * 24}, clustess.InvalidArgumentError, "8"),
    ({"face_materials": [0]}, ValueError, "face_materials has the shape (1,), but must have (6)"),
    ({"face_materials": [-1] * 6}, ValueError, "face_materials holds -1"),
    ({"corner_indices": [0]}, ValueError, "corner_sharpnesses has the shape (0,)"),
    ({"uv_sets": [UvSet(SQUARE, [0])]}, ValueError, "uv_sets[0].indices has the shape (1,)"),
    ({"uv_sets": [SQUARE]}, TypeError, "uv_sets[0] must be a UvSet"),
    ({"scheme": "none", "normals": [(0, 0, 1)]}, ValueError, "normals has the shape (1, 3)"),
    ({"scheme": "catmullClark"}, ValueError, "one of catmull_clark, loop"),
    ({"scheme": "loop"}, clustess.InvalidArgumentError, "face 0 has 4 vertices"),
]


@pytest.mark.parametrize(("fields", "kind", "words"), BAD_CAGES)
def test_a_bad_cage_is_named(context, fields, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        Mesh(context, cube(**fields))


def posed(scene, **pose):
    scene.add_tessellation(Tessellation(Mesh(scene.context, cube()), **pose))


BAD_CALLS = [
    (lambda s: posed(s, points=CUBE_POINTS[1:]), ValueError, "(7, 3), but must have (8, 3)"),
    (lambda s: posed(s, step_points=CUBE_POINTS), ValueError, "must have (n, 8, 3)"),
    (lambda s: posed(s, normals=CUBE_POINTS), clustess.InvalidArgumentError, "SCHEME_NONE"),
    (lambda s: s.add_tessellation(cube()), TypeError, "must be a Tessellation"),
    (lambda s: s.add_tessellation(Mesh(clustess.Context("cpu"), cube())), ValueError, "another"),
    (lambda s: s.add_instance(5), clustess.InvalidArgumentError, "no tessellation 5"),
    (lambda s: s.add_instance(2**32), ValueError, "tessellation is 4294967296"),
    (lambda s: s.add_instance(0, np.ones((4, 4))), ValueError, "multiplies column vectors"),
    (lambda s: s.remove_instance(-1), ValueError, "number is -1"),
    (lambda s: s.tessellate(Dicing(rate=2.5)), TypeError, "rate cannot be 2.5"),
    (lambda s: s.tessellate(Dicing(rate=2, pixels=1)), ValueError, "only one of"),
    (lambda s: s.tessellate(Dicing(pixels=1)), clustess.InvalidArgumentError, "view"),
    (lambda s: s.tessellate(into=Scene(s.context).tessellate()), ValueError, "another scene"),
    (lambda s: s.tessellate().normals, ValueError, "Budget(normals=True)"),
    (lambda s: s.tessellate().primvar(0, np.ones((8, 5))), ValueError, "1 to 4"),
    (lambda s: s.tessellate().primvar(0, np.ones((7, 1))), ValueError, "has 7 values"),
    (lambda s: s.set_budget(Budget(triangles=-1)), ValueError, "triangles is -1"),
    (lambda s: s.set_budget(Budget(uv_sets=[8])), ValueError, "from 0 to 7"),
    (lambda s: Map(s.context, np.ones((2, 2), int)), TypeError, "holds int64"),
    (lambda s: Map(s.context, [1.0]), ValueError, "must have (n, n)"),
]


@pytest.mark.parametrize(("call", "kind", "words"), BAD_CALLS)
def test_a_bad_call_is_named_and_leaves_the_scene_usable(context, call, kind, words):
    scene = scene_of(context, cube())
    with pytest.raises(kind, match=re.escape(words)):
        call(scene)
    assert scene.tessellate(STEADY).counts.used.triangles == 192


def test_a_refused_budget_can_be_raised(context):
    scene = scene_of(context, cube(), Budget(triangles=5))
    with pytest.raises(clustess.BudgetTooSmallError, match="12"):
        scene.tessellate()
    scene.set_budget(Budget(triangles=12))
    assert scene.tessellate().counts.used.triangles == 12


@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_objects_may_go_in_any_order(context, in_a_cycle):
    expected = clustess.dice(quad(), STEADY, displacement=Displacement(Map(context, [[0.5]])))
    orders = list(itertools.permutations(range(5)))
    for order in orders[:: 1 if context.backend == "cpu" and not in_a_cycle else 12]:
        own = clustess.Context(context.backend, thread_count=1)
        mesh, image, scene = Mesh(own, quad()), Map(own, [[0.5]]), Scene(own)
        scene.add_instance(scene.add_tessellation(Tessellation(mesh, quad().points.copy())))
        scene.set_displacement(0, Displacement(image))
        scene.set_budget(Budget(triangles=99))
        frame = scene.tessellate(STEADY)
        held = dict(enumerate([own, mesh, image, scene, frame]))
        plain, vertices = frame.plain_mesh().vertices, frame.vertices
        if in_a_cycle:
            own.cycle = scene.cycle = list(held.values())
        del own, mesh, image, scene, frame
        for number in order:
            del held[number]
            if 3 in held:
                assert_array_equal(held[3].tessellate().vertices, vertices)
        gc.collect(0 if not in_a_cycle else 2)
        assert_array_equal(plain, expected.vertices)
        assert_array_equal(sorted_rows(vertices), sorted_rows(plain))


def test_everything_is_destroyed_and_the_context_last(context, monkeypatch):
    gc.collect()
    destroyed, destroyers = [], clustess._library._DESTROYERS
    for kind, destroy in destroyers.items():
        monkeypatch.setitem(
            destroyers, kind, lambda *own, k=kind, d=destroy: (destroyed.append(k), d(*own))
        )
    image = Map(clustess.Context(context.backend), [[0.0]])
    mesh = clustess.dice(quad(), STEADY, displacement=Displacement(image))
    del image
    assert set(destroyed) - {"buffer"} == {"map", "mesh", "scene", "output"}
    del mesh
    assert destroyed[-2:] == ["plain_mesh", "context"]


def test_long_calls_let_other_threads_run():
    """With the switch interval this long, only a call that lets go of the GIL can switch."""
    scene = scene_of(clustess.Context("cpu", thread_count=1), cube(), Budget(triangles=10**7))
    frame, may_run, ran = scene.tessellate(), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(may_run.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        for _ in range(100):
            if ran or not scene.tessellate(Dicing(rate=900), into=frame):
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_can_share_a_context_and_a_scene(context):
    shared = scene_of(context, cube())

    def count(rate):
        own = clustess.dice(cube(), Dicing(rate=rate), context=context)
        return len(own.indices), len(shared.tessellate(Dicing(rate=rate)).plain_mesh().indices)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count, range(1, 60))) == [(12 * n * n,) * 2 for n in range(1, 60)]


def test_a_missing_dependency_is_named(tmp_path):
    def complaint(code):
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
        assert done.returncode == 1
        return done.stderr.decode().splitlines()[-1]

    assert "clustess[usd]" in complaint(
        "import sys; sys.modules['pxr'] = None; import clustess.usd"
    )
    library = (
        shutil.copytree(Path(clustess.__file__).parent, tmp_path / "clustess") / "libclustess.so"
    )
    library.write_bytes(library.read_bytes().replace(b"libosdCPU.so", b"libosdCPx.so"))
    assert re.search("libosdCPx.*libosd-dev", complaint("import clustess"))
