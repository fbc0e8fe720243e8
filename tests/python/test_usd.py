"""Stages as scenes."""

import numpy as np
import pytest
import stages
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Gf, Usd, UsdGeom, UsdUtils, Vt
from shapes import CUBE_FACES, CUBE_POINTS, QUAD_POINTS, SQUARE, cube, is_closed, volume
from stages import Types, add_cube, add_material, add_primvar, add_quad, bind, write_image

import clustess
from clustess import Budget, Dicing, UvSet, usd

STEADY = Dicing(rate=4, deterministic=True)
CLAMPED = {"wrapS": "clamp", "wrapT": "clamp"}


@pytest.fixture
def stage(tmp_path):
    return stages.new_stage(tmp_path)


def diced(loaded, dicing=STEADY, **outputs):
    """By the path of each placement."""
    loaded.scene.fit_budget(dicing, Budget(normals=True, **outputs))
    frame = loaded.scene.tessellate()
    return {
        placement.path: frame.plain_mesh(own.tessellation)
        for own in loaded.meshes
        for placement in own.placements
    }


def load(stage, context, **options):
    loaded = usd.StageScene(stage, context, **options)
    assert loaded.problems == []
    return loaded


def origins(loaded):
    placements = [placement for own in loaded.meshes for placement in own.placements]
    return sorted((own.path, *at[:3, 3].round(5)) for own in placements for at in own.transforms)


PYRAMID = (
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)],
    [3] * 4,
    [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3],
)
OPEN_BOX = (CUBE_POINTS, [4] * 5, CUBE_FACES[:20])
BOX = (CUBE_POINTS, [4] * 6, CUBE_FACES)
ATTRIBUTES = [
    (BOX, {"subdivisionScheme": "bilinear"}, {"scheme": "bilinear"}),
    (BOX, {"subdivisionScheme": "none"}, {"scheme": "none"}),
    (PYRAMID, {"subdivisionScheme": "loop"}, {"scheme": "loop"}),
    (PYRAMID, {"triangleSubdivisionRule": "smooth"}, {"smooth_triangles": True}),
    (OPEN_BOX, {"interpolateBoundary": "none"}, {"interpolate_boundary": "none"}),
    (
        (QUAD_POINTS, [4], [0, 1, 2, 3]),
        {"interpolateBoundary": "edgeOnly"},
        {"interpolate_boundary": "edge_only"},
    ),
    (BOX, {"orientation": "leftHanded"}, {"left_handed": True}),
    (BOX, {"holeIndices": [1]}, {"hole_indices": [1]}),
    (
        BOX,
        {"cornerIndices": [3], "cornerSharpnesses": [2]},
        {"corner_indices": [3], "corner_sharpnesses": [2]},
    ),
    (
        BOX,
        {"creaseIndices": [0, 1, 3], "creaseLengths": [3], "creaseSharpnesses": [1, 4]},
        {"crease_indices": [0, 1, 3], "crease_lengths": [3], "crease_sharpnesses": [1, 4]},
    ),
]


@pytest.mark.parametrize(("shape", "attributes", "fields"), ATTRIBUTES)
def test_each_attribute_has_its_cages_effect(stage, context, shape, attributes, fields):
    stages.add_mesh(stage, "/Mesh", *shape, **attributes)
    made = diced(load(stage, context))["/Mesh"].vertices
    assert_array_equal(made, clustess.dice(clustess.Cage(*shape, **fields), STEADY).vertices)
    assert not np.array_equal(made, clustess.dice(clustess.Cage(*shape), STEADY).vertices)


@pytest.mark.parametrize(
    ("token", "rule"),
    [
        ("none", "none"),
        ("cornersOnly", "corners_only"),
        ("cornersPlus1", "corners_plus1"),
        ("cornersPlus2", "corners_plus2"),
        ("boundaries", "boundaries"),
        ("all", "all"),
    ],
)
def test_indexed_uvs_keep_their_seams_and_rule(stage, context, token, rule):
    values = np.random.default_rng(1).random((12, 2), np.float32)
    indices = [8, 9, 10, 11, *CUBE_FACES[4:]]
    mesh = add_cube(stage, faceVaryingLinearInterpolation=token)
    add_primvar(mesh, "st", Types.TexCoord2fArray, "faceVarying", values, indices)
    expected = clustess.dice(cube(uv_sets=[UvSet(values, indices, rule)]), STEADY)
    assert_array_equal(diced(load(stage, context), uv_sets=[0])["/Cube"].uvs[0], expected.uvs[0])


@pytest.mark.parametrize("interpolation", ["vertex", "varying", "faceVarying"])
def test_uvs_that_copy_the_points_follow_their_interpolation(stage, context, interpolation):
    mesh, values = add_cube(stage), CUBE_POINTS[:, :2]
    add_primvar(mesh, "other", Types.Float2Array, "vertex", 0 * values)
    if interpolation == "faceVarying":
        add_primvar(mesh, "st", Types.TexCoord2fArray, interpolation, values[CUBE_FACES])
    else:
        add_primvar(mesh, "st", Types.TexCoord2fArray, interpolation, values[:4], [0, 1, 2, 3] * 2)
    loaded = load(stage, context)
    assert loaded.meshes[0].uv_sets == {"st": 0, "other": 1}
    made = diced(loaded, uv_sets=[0])["/Cube"]
    if interpolation == "varying":
        assert set(np.abs(made.uvs[0]).round(5).ravel()) == {0, 0.5, 1}
    else:
        assert_allclose(made.uvs[0], made.vertices[:, :2], atol=1e-6)
    assert is_closed(made.indices)


def test_a_polygon_mesh_is_displaced_along_its_normals(stage, context):
    mesh = add_quad(stage, subdivisionScheme="none", normals=[(0, 3, 4)] * 4)
    bind(mesh, add_material(stage, "/Even", 5.0))
    assert_allclose(diced(load(stage, context))["/Quad"].vertices.min(0), (0, 3, 4), atol=1e-5)
    add_primvar(mesh, "normals", Types.Normal3fArray, "faceVarying", [(3, 0, 4)] * 4)
    made = diced(load(stage, context))["/Quad"]
    assert_allclose(made.vertices.min(0), (3, 0, 4), atol=1e-5)
    assert len(made.vertices) == 25


def test_subsets_have_their_materials_and_displacements(stage, context):
    mesh = add_cube(stage, subdivisionScheme="bilinear")
    bind(mesh, add_material(stage, "/Plain"))
    stages.bind_faces(mesh, "top", [1], add_material(stage, "/Raised", 0.5))
    loaded = load(stage, context)
    assert loaded.meshes[0].placements[0].materials == ("/Plain", "/Raised")
    made = diced(loaded)["/Cube"]
    assert_array_equal(made.materials, made.faces == 1)
    assert_allclose([made.vertices.min(0), made.vertices.max(0)], [(-1, -1, -1), (1, 1, 1.5)], 1e-6)
    assert is_closed(made.first_copies[made.indices])


def heights_at(stage, context, *places):
    vertices = diced(load(stage, context), Dicing(rate=64))["/Quad"].vertices
    return [vertices[np.abs(vertices[:, :2] - at).sum(1).argmin(), 2] for at in places]


@pytest.mark.parametrize(
    ("texel", "suffix", "channel", "value"),
    [
        (np.uint8([51]), "png", "b", 0.2),
        (np.uint8([51, 102]), "png", "a", 0.4),
        (np.uint8([0, 51, 102, 153]), "png", "g", 0.2),
        (np.uint8([0, 51, 102]), "png", "a", 1),
        (np.uint16([13107]), "tif", "r", 0.2),
        (np.float32([0, 0, -3]), "exr", "b", -3),
    ],
)
def test_a_textures_channel_has_its_own_scale_and_bias(
    stage, context, tmp_path, texel, suffix, channel, value
):
    write_image(tmp_path / f"höhe 1.{suffix}", np.tile(texel, (2, 2, 1)))
    inputs = {"scale": (1, 2, 3, 4), "bias": (10, 20, 30, 40), **CLAMPED}
    material = add_material(stage, "/M", f"höhe 1.{suffix}", channel=channel, uvs="map1", **inputs)
    bind(add_quad(stage, name="map1"), material)
    factor = 1 + "rgba".index(channel)
    assert_allclose(heights_at(stage, context, (0.5, 0.5)), factor * (value + 10), 1e-6)


def test_only_a_texture_that_says_so_is_srgb(stage, context, tmp_path):
    write_image(tmp_path / "h.png", np.full((2, 2, 3), 128, np.uint8))
    bind(add_quad(stage), add_material(stage, "/M", "h.png", sourceColorSpace="sRGB"))
    assert_allclose(heights_at(stage, context, (0.5, 0.5)), 0.21586, 1e-4)


@pytest.mark.parametrize(
    ("wrap", "expected"), [("repeat", 1), ("mirror", 2), ("clamp", 2), ("black", 0), (None, 0)]
)
def test_wrapping_differs_in_s_and_t(stage, context, tmp_path, wrap, expected):
    write_image(tmp_path / "h.exr", np.float32([[1, 2], [3, 4]]))
    wraps = {"wrapT": "repeat"} | ({"wrapS": wrap} if wrap else {})
    bind(add_quad(stage, uvs=2 * SQUARE), add_material(stage, "/M", "h.exr", **wraps))
    places = (0.125, 0.125), (0.375, 0.875), (0.625, 0.375)
    assert_allclose(heights_at(stage, context, *places), [3, 2, expected], atol=1e-5)


@pytest.mark.parametrize("is_packed", [False, True])
def test_udim_tiles_are_found_beside_their_layer(context, tmp_path, is_packed):
    (tmp_path / "asset").mkdir()
    asset = stages.new_stage(tmp_path / "asset")
    for tile, height in ((1001, 1), (1002, 2), (1012, 3)):
        write_image(tmp_path / f"asset/h.{tile}.exr", np.float32([[height]]))
    bind(add_quad(asset, uvs=2 * SQUARE), add_material(asset, "/M", "./h.<UDIM>.exr"))
    asset.Save()
    stage = stages.new_stage(tmp_path)
    stage.GetRootLayer().subLayerPaths.append("asset/in.usda")
    if is_packed:
        stage.Save()
        assert UsdUtils.CreateNewUsdzPackage(str(tmp_path / "in.usda"), str(tmp_path / "in.usdz"))
        stage = tmp_path / "in.usdz"
    places = (0.25, 0.25), (0.75, 0.25), (0.75, 0.75), (0.25, 0.75)
    assert_allclose(heights_at(stage, context, *places), [1, 2, 3, 0], atol=1e-6)


def test_transforms_of_uvs_apply_in_order(stage, context, tmp_path):
    write_image(tmp_path / "h.exr", np.float32([[1, 2], [3, 4]]))
    turn = {"rotation": (Types.Float, 90), "translation": (Types.Float2, (1, 0))}
    squeeze = {"scale": (Types.Float2, (1, 0.25))}
    bind(add_quad(stage), add_material(stage, "/M", "h.exr", placed=[turn, squeeze], **CLAMPED))
    assert_allclose(heights_at(stage, context, (0.875, 0.125), (0.875, 0.875)), [4, 3], 1e-6)


def test_purpose_visibility_and_transforms_are_inherited(stage, context):
    for name in ("guide", "proxy", "render", "default", "hidden", "inactive"):
        group = UsdGeom.Xform.Define(stage, "/" + name)
        group.AddTranslateOp().Set((1, 0, 0))
        group.AddScaleOp().Set((2, 2, 2))
        add_cube(stage, f"/{name}/Cube").AddTranslateOp().Set((0, 1, 0))
        if name == "hidden":
            group.MakeInvisible()
        elif name == "inactive":
            group.GetPrim().SetActive(False)
        else:
            group.CreatePurposeAttr(name)
    UsdGeom.Mesh.Get(stage, "/default/Cube").SetResetXformStack(True)
    assert origins(load(stage, context)) == [("/default/Cube", 0, 1, 0), ("/render/Cube", 1, 2, 0)]
    assert origins(load(stage, context, purposes=["proxy"])) == [("/proxy/Cube", 1, 2, 0)]
    assert len(load(stage, context, invisible=True).meshes) == 3


def test_native_instances_share_what_their_displacements_allow(stage, context):
    stage.CreateClassPrim("/Asset")
    add_quad(stage, "/Asset/Quad")
    for x, height in enumerate([1.0, 1.0, 2.0]):
        instance = stages.add_instance(stage, f"/I{x}", "/Asset", (x, 0, 0))
        bind(instance, add_material(stage, f"/M{x}", height))
    loaded = load(stage, context)
    assert origins(loaded) == [(f"/I{x}/Quad", x, 0, 0) for x in range(3)]
    assert [len(own.placements) for own in loaded.meshes] == [2, 1]
    assert loaded.meshes[0].mesh is loaded.meshes[1].mesh
    assert [own.vertices[0, 2] for own in diced(loaded).values()] == [1, 1, 2]


def test_point_instancers_nest_and_hide(stage, context):
    stage.OverridePrim("/Library")
    add_cube(stage, "/Library/Cube").AddTranslateOp().Set((0, 0, 1))
    stage.GetPrimAtPath("/Library").SetSpecifier(stages.Sdf.SpecifierOver)
    outer = stages.add_instancer(
        stage, "/Outer", ["/Outer/Row"], [0] * 3, [(0, y, 0) for y in (1, 2, 3)]
    )
    stages.add_instancer(stage, "/Outer/Row", ["/Library/Cube"], [0, 0], [(1, 0, 0), (2, 0, 0)])
    outer.AddTranslateOp().Set((100, 0, 0))
    outer.CreateScalesAttr([(1, 1, 1), (1, 1, 1), (10, 10, 10)])
    outer.CreateInvisibleIdsAttr([1])
    loaded = load(stage, context)
    places = [(101, 1, 1), (102, 1, 1), (110, 3, 10), (120, 3, 10)]
    assert origins(loaded) == [("/Library/Cube", *at) for at in places]
    small = clustess.dice(cube(points=10 * CUBE_POINTS), Dicing(edge_length=1))
    assert len(diced(loaded, Dicing(edge_length=1))["/Library/Cube"].indices) == len(small.indices)


def test_time_moves_points_transforms_visibility_and_topology(stage, context):
    stage.SetStartTimeCode(10)
    moving, changing, blinking = (add_cube(stage, path) for path in ("/A", "/B", "/C"))
    shift = moving.AddTranslateOp()
    for time, size in ((10, 1), (20, 3)):
        moving.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(size * CUBE_POINTS), time)
        shift.Set((size, 0, 0), time)
        changing.GetHoleIndicesAttr().Set(list(range(size)), time)
        blinking.GetVisibilityAttr().Set("inherited" if size == 1 else "invisible", time)
    loaded = load(stage, context)
    first, tables = diced(loaded), loaded.meshes[0].mesh
    loaded.set_time(15, previous_time=10)
    halfway = diced(loaded, previous_vertices=True)["/A"]
    assert_array_equal(halfway.vertices, 2 * first["/A"].vertices)
    assert_array_equal(halfway.previous_vertices, first["/A"].vertices)
    loaded.set_time(20)
    assert origins(loaded) == [("/A", 3, 0, 0), ("/B", 0, 0, 0)]
    assert set(diced(loaded)["/B"].faces) == {3, 4, 5}
    assert loaded.meshes[0].mesh is tables
    loaded.set_time(10)
    assert_array_equal(diced(loaded)["/C"].vertices, first["/C"].vertices)
    assert loaded.problems == []


def test_an_animated_displacement_is_followed_in_bounded_room(stage, context):
    bind(add_quad(stage), add_material(stage, "/M", 1.0))
    for time in (0, 10):
        stage.GetAttributeAtPath("/M/surface.inputs:displacement").Set(time + 1, time)
    loaded = load(stage, context)
    for time in range(11):
        loaded.set_time(time)
        assert diced(loaded)["/Quad"].vertices[0, 2] == pytest.approx(time + 1)
        assert loaded._material_count <= 2


@pytest.mark.parametrize(("size", "corner"), [((200,), (1, -1)), ((200, 200), (1, -0.5))])
def test_a_cameras_aperture_fills_its_view(stage, size, corner):
    camera = UsdGeom.Camera.Define(stage, "/Camera")
    camera.CreateHorizontalApertureAttr(40)
    camera.CreateVerticalApertureAttr(20)
    camera.CreateFocalLengthAttr(50)
    camera.CreateClippingRangeAttr(Gf.Vec2f(5, 100))
    camera.AddTranslateOp().Set((0, 0, 5), 3)
    view = usd.camera_view(stage, "/Camera", *size, time=3)
    clipped = view.world_to_clip @ (2, 1, 0, 1)
    assert_allclose(clipped / clipped[3], (*corner, 1, 1), 1e-6)
    assert view.height == (*size, 100)[1]
    with pytest.raises(ValueError, match=r"/Other is not a camera\. The stage has /Camera"):
        usd.camera_view(stage, "/Other")


def test_faults_are_reported_by_path_and_the_rest_goes_on(stage, context, tmp_path):
    (tmp_path / "damaged.png").write_text("no picture")
    write_image(tmp_path / "h.png", np.uint8([[255]]))
    add_cube(stage, "/BadIndex", faceVertexIndices=[99] * 24)
    add_cube(stage, "/BadScheme", subdivisionScheme="smooth")
    add_cube(stage, "/BadPlace").AddTranslateOp().Set((float("nan"), 0, 0))
    UsdGeom.Mesh.Define(stage, "/Empty")
    stages.add_instancer(stage, "/Instancer", ["/Gone"], [0], [(0, 0, 0)])
    stages.add_instancer(stage, "/Loop", ["/Loop"], [0], [(0, 0, 0)])
    add_cube(stage, "/Crease", creaseIndices=[0, 7], creaseLengths=[2], creaseSharpnesses=[1])
    add_cube(stage, "/Corner", cornerIndices=[0])
    add_quad(stage, "/ShortUvs", SQUARE[:3])
    bind(add_cube(stage, "/NoUvs"), add_material(stage, "/Fine", "h.png"))
    bind(add_quad(stage, "/A"), add_material(stage, "/Missing", "gone.png"))
    bind(add_quad(stage, "/B"), add_material(stage, "/Damaged", "damaged.png"))
    bind(add_quad(stage, "/C"), add_material(stage, "/BadWrap", "h.png", wrapS="round"))
    loaded = usd.StageScene(stage, context)
    left_out = {"/BadIndex": "99", "/BadScheme": "'smooth'", "/BadPlace": "not finite"}
    left_out |= {"/Empty": "no points", "/Instancer": "/Gone", "/Loop": "own prototypes"}
    mended = {"/Crease": "crease", "/Corner": "corners", "/ShortUvs": "needs 4"}
    mended |= {"/NoUvs": "no primvar st", "/Missing": "gone.png", "/Damaged": "damaged.png"}
    mended |= {"/BadWrap": "'round'"}
    assert {own.path for own in loaded.problems} == {*left_out, *mended}
    for own in loaded.problems:
        assert (left_out if own.is_left_out else mended)[own.path] in own.message
    assert set(diced(loaded)) == {"/Crease", "/Corner", "/ShortUvs", "/NoUvs", "/A", "/B", "/C"}


@pytest.mark.parametrize("variant", ["Utah", "Fancy"])
def test_the_teapots_have_smooth_uvs(context, usd_data, variant):
    stage = Usd.Stage.Open(str(usd_data / "Teapot/Teapot.usd"))
    stage.SetEditTarget(stage.GetSessionLayer())
    stage.GetDefaultPrim().GetVariantSet("modelVariant").SetVariantSelection(variant)
    (made,) = diced(load(stage, context), uv_sets=[0]).values()
    assert len(made.vertices) < 1.1 * len(set(made.first_copies))
    assert volume(made.vertices, made.indices) > 0


def test_the_pyramids_spin_and_differ_by_their_creases(context, usd_data):
    loaded = load(usd_data / "SubdivisionSurfaces/Creases_SpinningPyramids.usda", context)
    before = loaded.meshes[0].placements[0].transforms
    loaded.set_time(20)
    assert not np.allclose(loaded.meshes[0].placements[0].transforms, before)
    view = usd.camera_view(loaded.stage, "/World/Camera", 400)
    meshes = diced(loaded, Dicing(views=[view])).values()
    assert len({round(volume(own.vertices, own.indices), 5) for own in meshes}) == 3
    assert all(len(own.indices) > 2000 for own in meshes)
