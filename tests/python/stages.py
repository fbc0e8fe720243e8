"""Writes small USD stages."""

import numpy as np
import OpenImageIO
from pxr import Sdf, Usd, UsdGeom, UsdShade, Vt
from shapes import CUBE_FACES, CUBE_POINTS, QUAD_POINTS, SQUARE

Types = Sdf.ValueTypeNames


def new_stage(folder):
    return Usd.Stage.CreateNew(str(folder / "in.usda"))


def add_mesh(stage, path, points, counts, indices, **attributes):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(np.asarray(points, np.float32)))
    for name, value in (
        {"faceVertexCounts": counts, "faceVertexIndices": indices} | attributes
    ).items():
        mesh.GetPrim().GetAttribute(name).Set(value)
    return mesh


def add_cube(stage, path="/Cube", **attributes):
    return add_mesh(stage, path, CUBE_POINTS, [4] * 6, CUBE_FACES, **attributes)


def add_primvar(mesh, name, kind, interpolation, values, indices=None):
    primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(name, kind, interpolation)
    primvar.Set(np.asarray(values).tolist())
    if indices is not None:
        primvar.SetIndices(list(indices))
    return primvar


def add_quad(stage, path="/Quad", uvs=SQUARE, name="st", **attributes):
    mesh = add_mesh(stage, path, QUAD_POINTS, [4], [0, 1, 2, 3], **attributes)
    add_primvar(mesh, name, Types.TexCoord2fArray, "faceVarying", uvs)
    return mesh


def write_image(path, texels):
    image = OpenImageIO.ImageBuf(np.ascontiguousarray(np.atleast_3d(texels)))
    image.specmod().attribute("oiio:UnassociatedAlpha", 1)
    assert image.write(str(path))


def add_shader(stage, path, kind, **inputs):
    shader = UsdShade.Shader.Define(stage, path)
    shader.CreateIdAttr(kind)
    for name, (input_type, value) in inputs.items():
        if isinstance(value, UsdShade.Output | UsdShade.Input):
            shader.CreateInput(name, input_type).ConnectToSource(value)
        else:
            shader.CreateInput(name, input_type).Set(value)
    return shader


def add_material(stage, path, displacement=None, *, channel="r", uvs="st", placed=None, **inputs):
    """`displacement` is a number, or a texture's file with the other inputs of its shader."""
    material = UsdShade.Material.Define(stage, path)
    if isinstance(displacement, str):
        name = material.CreateInput("uvs", Types.String)
        name.Set(uvs)
        node = add_shader(
            stage, path + "/uv", "UsdPrimvarReader_float2", varname=(Types.String, name)
        )
        for number, own in enumerate(placed or []):
            earlier = {"in": (Types.Float2, node.CreateOutput("result", Types.Float2))}
            node = add_shader(stage, f"{path}/placed{number}", "UsdTransform2d", **own | earlier)
        typed = {
            n: (Types.Token if isinstance(v, str) else Types.Float4, v) for n, v in inputs.items()
        }
        typed["st"] = (Types.Float2, node.CreateOutput("result", Types.Float2))
        typed["file"] = (Types.Asset, displacement)
        texture = add_shader(stage, path + "/texture", "UsdUVTexture", **typed)
        displacement = texture.CreateOutput(channel, Types.Float)
    surface = add_shader(
        stage, path + "/surface", "UsdPreviewSurface", displacement=(Types.Float, displacement or 0)
    )
    material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
    material.CreateDisplacementOutput().ConnectToSource(surface.ConnectableAPI(), "displacement")
    return material


def bind(schema, material):
    UsdShade.MaterialBindingAPI.Apply(schema.GetPrim()).Bind(material)


def bind_faces(mesh, name, faces, material):
    bind(
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).CreateMaterialBindSubset(name, faces),
        material,
    )


def add_instance(stage, path, source, at=(0, 0, 0)):
    instance = UsdGeom.Xform.Define(stage, path)
    instance.AddTranslateOp().Set(at)
    instance.GetPrim().GetReferences().AddInternalReference(source)
    instance.GetPrim().SetInstanceable(True)
    return instance


def add_instancer(stage, path, prototypes, numbers, positions):
    instancer = UsdGeom.PointInstancer.Define(stage, path)
    instancer.CreatePrototypesRel().SetTargets(prototypes)
    instancer.CreateProtoIndicesAttr(numbers)
    instancer.CreatePositionsAttr(positions)
    return instancer
