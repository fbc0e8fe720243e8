"""clustess-usd, and the baking behind it."""

import json
import os
import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
import stages
from conftest import BACKEND
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Usd, UsdGeom, UsdShade, Vt
from shapes import CUBE_FACES, CUBE_POINTS, ROOT, SQUARE, is_closed, volume
from stages import Types, add_cube, add_material, add_primvar, add_quad, bind, write_image

from clustess import Dicing, _usd_command, usd

COBBLES = ROOT / "examples/mitsuba/cobbles.png"
COMMAND = [sys.executable, "-c", "import clustess._usd_command as c; raise SystemExit(c.main())"]


@pytest.fixture
def stage(tmp_path):
    return stages.new_stage(tmp_path)


@pytest.fixture
def bake(stage, context, tmp_path):
    def run(output="out.usda", problems=()):
        before = stage.GetRootLayer().ExportToString()
        baked = usd.bake(stage, tmp_path / output, Dicing(rate=4), context=context)
        assert [own.path for own in baked.problems] == list(problems)
        assert stage.GetRootLayer().ExportToString() == before
        return Usd.Stage.Open(str(tmp_path / output))

    return run


@pytest.fixture
def command(stage, tmp_path, monkeypatch, capsys):
    """In this process. Returns the exit status, the output and the messages."""

    def run(line):
        stage.Save()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["clustess-usd", *line.split(), "--backend", BACKEND])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        try:
            status = _usd_command.main()
        except SystemExit as stopped:
            status = stopped.code
        return status, *capsys.readouterr()

    return run


def triangles_of(stage, path, time=0):
    mesh = UsdGeom.Mesh(stage.GetPrimAtPath(path))
    assert set(mesh.GetFaceVertexCountsAttr().Get()) == {3}
    assert mesh.GetSubdivisionSchemeAttr().Get() == "none"
    points = np.array(mesh.GetPointsAttr().Get(time))
    assert_array_equal(mesh.GetExtentAttr().Get(time), [points.min(0), points.max(0)])
    return points, np.array(mesh.GetFaceVertexIndicesAttr().Get()).reshape(-1, 3)


def at_corners(stage, path, name, time=0):
    primvar = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath(path)).GetPrimvar(name)
    values, (_, triangles) = np.array(primvar.ComputeFlattened(time)), triangles_of(stage, path)
    values = values.reshape(len(values) // primvar.GetElementSize(), -1)
    if primvar.GetInterpolation() == "faceVarying":
        return values.reshape(len(triangles), 3, -1)
    if primvar.GetInterpolation() == "uniform":
        return values.reshape(len(triangles), 1, -1).repeat(3, 1)
    return values[triangles]


def test_a_baked_mesh_is_closed_outward_and_has_no_tags(stage, bake):
    tags = {"creaseIndices": [0, 1, 3], "creaseLengths": [3], "creaseSharpnesses": [10]}
    add_cube(
        stage, "/World/Cube", faceVertexIndices=CUBE_FACES[::-1], orientation="leftHanded", **tags
    )
    UsdGeom.Camera.Define(stage, "/World/Camera")
    UsdGeom.SetStageUpAxis(stage, "Z")
    baked = bake()
    assert [own.GetPath() for own in baked.Traverse()] == [
        own.GetPath() for own in stage.Traverse()
    ]
    assert UsdGeom.GetStageUpAxis(baked) == "Z"
    points, triangles = triangles_of(baked, "/World/Cube")
    assert is_closed(triangles)
    assert volume(points, triangles) > 2
    assert (np.sum(at_corners(baked, "/World/Cube", "normals") * points[triangles], 2) > 0).all()
    prim = baked.GetPrimAtPath("/World/Cube")
    assert prim.GetAttribute("orientation").Get() == "rightHanded"
    assert not any(prim.GetAttribute(name).Get() for name in tags)


def test_primvars_of_every_kind_are_kept(stage, bake):
    mesh = add_cube(stage, velocities=CUBE_POINTS.tolist())
    add_primvar(mesh, "rest", Types.Point3dArray, "vertex", CUBE_POINTS[::-1], range(7, -1, -1))
    add_primvar(
        mesh, "wide", Types.FloatArray, "vertex", np.tile(CUBE_POINTS, 2).ravel()
    ).SetElementSize(6)
    add_primvar(mesh, "linear", Types.HalfArray, "varying", CUBE_POINTS[:, 2])
    add_primvar(mesh, "smooth", Types.Color3fArray, "faceVarying", CUBE_POINTS, CUBE_FACES)
    add_primvar(mesh, "faceted", Types.FloatArray, "faceVarying", np.arange(6).repeat(4))
    add_primvar(mesh, "st", Types.TexCoord2fArray, "faceVarying", SQUARE, [0, 1, 2, 3] * 6)
    add_primvar(mesh, "plan", Types.TexCoord2fArray, "vertex", CUBE_POINTS[:, :2])
    add_primvar(mesh, "label", Types.StringArray, "uniform", ['"a"', "b\n"], [0, 1] * 3)
    add_primvar(mesh, "number", Types.IntArray, "uniform", range(6))
    add_primvar(mesh, "id", Types.IntArray, "vertex", range(8))
    add_primvar(mesh, "short", Types.FloatArray, "vertex", [1, 2])
    add_primvar(mesh, "one", Types.Float, "constant", 7)
    baked = bake(problems=["/Cube", "/Cube"])
    points, triangles = triangles_of(baked, "/Cube")
    corners, prim = points[triangles], baked.GetPrimAtPath("/Cube")
    faces = at_corners(baked, "/Cube", "number")
    expected = {"rest": corners, "wide": np.tile(corners, 2), "smooth": corners}
    expected |= {"plan": corners[..., :2], "faceted": faces, "id": np.take(CUBE_FACES, 4 * faces)}
    for name, values in expected.items():
        assert_allclose(at_corners(baked, "/Cube", name), values, atol=1e-6, err_msg=name)
    assert (corners[faces[:, 0, 0] == 1][..., 2] > 0.49).all()
    assert set(at_corners(baked, "/Cube", "linear").ravel()) == {-1, -0.5, 0, 0.5, 1}
    assert_allclose(np.ptp(at_corners(baked, "/Cube", "st"), axis=1), 0.25, atol=1e-6)
    assert_array_equal(at_corners(baked, "/Cube", "label"), np.take(['"a"', "b\n"], faces % 2))
    assert_allclose(prim.GetAttribute("velocities").Get(), points, atol=1e-6)
    assert prim.GetAttribute("primvars:one").Get() == 7
    assert not prim.GetAttribute("primvars:short")


@pytest.mark.parametrize("output", ["sub/out.usd", "sub/out.usda", "sub/out.usdz"])
def test_materials_stay_bound_with_their_textures_and_displace_no_more(
    stage, bake, tmp_path, output
):
    write_image(tmp_path / "h.png", np.uint8([[255]]))
    (tmp_path / "sub").mkdir()
    mesh = add_cube(stage, subdivisionScheme="bilinear")
    add_primvar(mesh, "st", Types.TexCoord2fArray, "constant", [(0.5, 0.5)])
    stages.bind_faces(mesh, "top", [1], add_material(stage, "/Raised", "h.png"))
    bake(output)
    moved = tmp_path.rename(tmp_path.with_name("moved-" + tmp_path.name))
    baked = Usd.Stage.Open(str(moved / output))
    points, triangles = triangles_of(baked, "/Cube")
    top = UsdGeom.Subset.Get(baked, "/Cube/top")
    assert UsdShade.MaterialBindingAPI(top).ComputeBoundMaterial()[0].GetPath() == "/Raised"
    assert len(top.GetIndicesAttr().Get()) == 32
    assert points[triangles[top.GetIndicesAttr().Get()]][..., 2].min() >= 1
    assert points[:, 2].max() == pytest.approx(2)
    assert baked.GetAttributeAtPath("/Raised/texture.inputs:file").Get().resolvedPath
    again = usd.StageScene(baked)
    assert again.problems == []
    assert again.meshes[0].displaces == (False, False)


def test_instances_stay_instances_unless_their_displacements_differ(stage, bake):
    for asset in ("/Asset", "/Group"):
        stage.CreateClassPrim(asset)
    add_quad(stage, "/Asset/Quad", holeIndices=[], normals=[(0, 0, 1)] * 4)
    stages.add_instance(stage, "/Group/Inner", "/Asset")
    for x, height in enumerate([1.0, 1.0, 2.0]):
        bind(stages.add_instance(stage, f"/I{x}", "/Group"), add_material(stage, f"/M{x}", height))
    stages.add_instancer(stage, "/Crowd", ["/Crowd/Cube"], [0, 0], [(0, 0, 0), (5, 0, 0)])
    add_cube(stage, "/Crowd/Cube")
    baked = bake()
    assert [baked.GetPrimAtPath(f"/I{x}").IsInstance() for x in range(3)] == [True, True, False]
    for x, height in enumerate([1, 1, 2]):
        points, triangles = triangles_of(baked, f"/I{x}/Inner/Quad")
        assert set(points[:, 2]) == {height}
        assert_allclose(
            at_corners(baked, f"/I{x}/Inner/Quad", "st"), points[triangles][..., :2], atol=1e-6
        )
    assert is_closed(triangles_of(baked, "/Crowd/Cube")[1])
    assert len(usd.StageScene(baked).meshes[-1].placements[0].transforms) == 2


def test_animation_is_kept_on_one_topology(stage, bake):
    long, short, changing = (add_cube(stage, path) for path in ("/Long", "/Short", "/Changing"))
    heat = add_primvar(long, "heat", Types.FloatArray, "vertex", [0] * 8)
    for time in (0, 1, 2):
        long.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(2**time * CUBE_POINTS), time)
        short.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(CUBE_POINTS + time % 2), 7 * (time % 2))
        changing.GetHoleIndicesAttr().Set([time], time)
        heat.Set([time] * 8, time)
    baked = bake(problems=["/Changing"])
    first = triangles_of(baked, "/Long")[0]
    assert_array_equal(triangles_of(baked, "/Long", 2)[0], 4 * first)
    assert_allclose(triangles_of(baked, "/Short", 7)[0], first + 1, atol=1e-6)
    assert_allclose(at_corners(baked, "/Long", "heat", 2), 2, 1e-6)
    assert len(triangles_of(baked, "/Changing")[1]) == 5 * 32


def test_odd_parts_are_reported_and_never_stop_the_run(stage, bake):
    add_primvar(add_cube(stage, "/Words"), "name", Types.TokenArray, "vertex", list("abcdefgh"))
    add_primvar(add_cube(stage, "/Scalar"), "one", Types.Float, "uniform", 7)
    UsdGeom.Subset.CreateGeomSubset(add_cube(stage, "/Pinned"), "pins", "point", [0])
    bind(add_cube(stage, "/Unmapped"), add_material(stage, "/M", str(COBBLES)))
    stage.DefinePrim("/Dangling").GetReferences().AddReference("gone.usd")
    hollow = add_quad(stage, "/Hollow", holeIndices=[0])
    add_primvar(hollow, "heat", Types.FloatArray, "vertex", range(4))
    baked = bake(problems=["/Dangling", "/Unmapped", "/Words", "/Scalar", "/Pinned"])
    assert set(at_corners(baked, "/Words", "name").ravel()) == set("abce")
    assert baked.GetAttributeAtPath("/M/surface.inputs:displacement").GetConnections()
    assert UsdGeom.Mesh.Get(baked, "/Hollow").GetFaceCount() == 0


def test_the_commands_options_set_the_rates(stage, command):
    add_quad(stage)
    camera = UsdGeom.Camera.Define(stage, "/Camera")
    camera.AddTranslateOp().Set((0.5, 0.5, 5))
    camera.CreateProjectionAttr("orthographic")
    camera.CreateHorizontalApertureAttr(25)
    camera.CreateVerticalApertureAttr(25)
    looking = "--eye 0.5,0.5,5 --target 0.5,0.5,0 --orthographic 2.5 --size 99x99"
    for options, rate in {
        "--rate 7": 7,
        "--rate 7 --max-rate 5": 5,
        "--rate 2 --min-rate 3": 3,
        "--rate 7 --nested": 8,
        "--rate 99 --max-triangles 200": 10,
        "--edge-length 0.101": 10,
        "--edge-length 0.01 --flatness 0.01": 1,
        "--camera /Camera --size 99x99": 40,
        f"{looking} --pixels 2": 20,
        "--eye -5,0,0 --target -9,0,0 --hidden-rate 2": 2,
    }.items():
        status, out, _ = command(f"in.usda -o out.usd --json {options}")
        assert (status, json.loads(out)["triangles"]) == (0, 2 * rate**2), options
    assert (
        2000 < json.loads(command("in.usda -o out.usd --json --size 99x99")[1])["triangles"] < 20000
    )


def test_a_bad_mesh_is_reported_and_left_as_it_is(stage, command, tmp_path):
    add_cube(stage, "/Bad", subdivisionScheme='"loop"\n')
    add_cube(stage, "/Good")
    assert command("in.usda -o out.usda --rate 2 --strict")[0] == 1
    assert os.listdir(tmp_path) == ["in.usda"]
    status, out, messages = command("in.usda -o out.usda --rate 2 --json")
    assert status == 0
    assert "Baking" in messages
    assert "warning: /Bad: left as it is: subdivisionScheme" in messages
    assert '"loop"' in json.loads(out)["problems"][0]["message"]
    baked = Usd.Stage.Open("out.usda")
    assert len(triangles_of(baked, "/Good")[1]) == 48
    assert_array_equal(UsdGeom.Mesh.Get(baked, "/Bad").GetPointsAttr().Get(), CUBE_POINTS)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("gone.usd -o out.usd", 1, "No such file or directory: 'gone.usd'"),
        ("out.usd -o other.usd", 1, "out.usd cannot be opened as USD"),
        ("in.usda -o gone/out.usd", 1, "No such file"),
        ("in.usda -o out.obj", 1, "must end in"),
        ("in.usda -o ./in.usda", 1, "cages would be lost"),
        ("in.usda -o out.usd --camera /Cube", 1, "/Cube is not a camera"),
        ("in.usda -o out.usd --rate 2 --max-triangles 5", 1, "12"),
        ("in.usda -o out.usd --rate 0", 2, "--rate"),
        ("in.usda -o out.usd --rate 2 --pixels 1", 2, "not allowed"),
        ("in.usda -o out.usd --hide occluded", 2, "occluded is not in"),
        ("in.usda -o out.usd --size 4", 2, "WxH"),
    ],
)
def test_a_refusal_names_its_cause_and_loses_nothing(stage, command, tmp_path, line, status, words):
    add_cube(stage)
    (tmp_path / "out.usd").write_text("old")
    found, out, messages = command(line)
    assert (found, out) == (status, "")
    assert words in messages
    assert sorted(os.listdir(tmp_path)) == ["in.usda", "out.usd"]
    assert (tmp_path / "out.usd").read_text() == "old"


@pytest.mark.parametrize("output", ["out.usda", "out.usdc", "out.usdz", "stopped.usda"])
def test_a_full_disk_or_a_signal_leaves_the_old_output_and_no_draft(stage, tmp_path, output):
    add_cube(stage)
    stage.Save()
    (tmp_path / output).write_text("old")
    is_stopped = output.startswith("stopped")
    with subprocess.Popen(
        [*COMMAND, "in.usda", "-o", output, "--rate", "300" if is_stopped else "30"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)),
    ) as running:
        assert running.stderr.readline().startswith("Reading")
        if is_stopped:
            running.terminate()
        assert "Traceback" not in running.stderr.read()
    assert running.returncode == (130 if is_stopped else 1)
    assert sorted(os.listdir(tmp_path)) == sorted(["in.usda", output])
    assert (tmp_path / output).read_text() == "old"


@pytest.mark.parametrize(
    "name", ["Teapot/Teapot.usd", "SubdivisionSurfaces/Creases_SpinningPyramids.usda"]
)
def test_real_stages_keep_their_prims_materials_and_primvars(context, usd_data, tmp_path, name):
    def outline(path):
        stage = Usd.Stage.Open(str(path))
        return [
            (
                prim.GetPath(),
                prim.IsInstance(),
                UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0].GetPath(),
                {own.GetName() for own in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()}
                - {"primvars:normals"},
            )
            for prim in stage.Traverse(Usd.TraverseInstanceProxies())
        ]

    baked = usd.bake(usd_data / name, tmp_path / "out.usd", Dicing(rate=4), context=context)
    assert baked.problems == []
    assert outline(tmp_path / "out.usd") == outline(usd_data / name)
    again = usd.StageScene(tmp_path / "out.usd", context)
    assert again.problems == []
    assert again.scene.measure(Dicing(rate=1)).triangles == baked.triangles
