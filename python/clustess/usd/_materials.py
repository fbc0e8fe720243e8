"""The displacement of a UsdPreviewSurface."""

from dataclasses import dataclass, replace
from typing import Any

from pxr import Gf, Sdf, Usd, UsdShade

from ._textures import Texture, find_texture


@dataclass(frozen=True)
class Coordinates:
    """A primvar under an affine map, whose rows multiply (s, t, 1)."""

    primvar: str
    transform: tuple[tuple[float, ...], ...] | None = None


@dataclass(frozen=True)
class Height:
    """scale * texel + bias. With no texture, that is the bias."""

    bias: float
    scale: float = 0
    texture: Texture | None = None
    coordinates: Coordinates | None = None
    wraps: tuple[str, str] = ("useMetadata", "useMetadata")


def _source(shader: UsdShade.Shader, name: str) -> Usd.Attribute | None:
    """An input's value or a shader's output, through any node graphs and interfaces."""
    own = shader.GetInput(name)
    return next(iter(own.GetValueProducingAttributes()), None) if own else None


def _value(shader: UsdShade.Shader, name: str, time: Usd.TimeCode, default: Any) -> Any:
    source = _source(shader, name)
    value = source.Get(time) if source else None
    return default if value is None else value


def _upstream(shader: UsdShade.Shader, name: str) -> UsdShade.Shader | None:
    source = _source(shader, name)
    is_output = source and UsdShade.Output.IsOutput(source)
    return UsdShade.Shader(source.GetPrim()) if source and is_output else None


def _refusal(shader: UsdShade.Shader) -> ValueError:
    return ValueError(f"{shader.GetPath()} is a {shader.GetShaderId()}, which is not supported")


def _coordinates(texture: UsdShade.Shader, time: Usd.TimeCode) -> Coordinates:
    node, matrix, seen = _upstream(texture, "st"), Gf.Matrix4d(1), set()
    while node and node.GetShaderId() == "UsdTransform2d" and node.GetPath() not in seen:
        seen.add(node.GetPath())
        own = Gf.Transform()
        own.SetScale(Gf.Vec3d(*_value(node, "scale", time, (1, 1)), 1))
        own.SetRotation(Gf.Rotation((0, 0, 1), _value(node, "rotation", time, 0)))
        own.SetTranslation(Gf.Vec3d(*_value(node, "translation", time, (0, 0)), 0))
        node, matrix = _upstream(node, "in"), own.GetMatrix() * matrix
    if node and node.GetShaderId() != "UsdPrimvarReader_float2":
        raise _refusal(node)
    rows = tuple(tuple(matrix[row][column] for row in (0, 1, 3)) for column in (0, 1))
    name = str(_value(node, "varname", time, "st")) if node else "st"
    return Coordinates(name, None if matrix == Gf.Matrix4d(1) else rows)


def preview_surface(material: UsdShade.Material) -> UsdShade.Shader | None:
    """Many exporters connect only the surface output, even where there is a displacement."""
    for compute in (material.ComputeDisplacementSource, material.ComputeSurfaceSource):
        if (shader := compute()[0]) and shader.GetShaderId() == "UsdPreviewSurface":
            return shader
    return None


def read_height(material: UsdShade.Material, time: Usd.TimeCode) -> Height | None:
    if (custom := material.ComputeDisplacementSource()[0]) and (
        custom.GetShaderId() != "UsdPreviewSurface"
    ):
        raise _refusal(custom)
    surface = preview_surface(material)
    if not surface or not (source := _source(surface, "displacement")):
        return None
    if not (texture := _upstream(surface, "displacement")):
        return Height(float(value)) if (value := source.Get(time)) else None
    if texture.GetShaderId() != "UsdUVTexture":
        raise _refusal(texture)
    channel = max("rgba".find(source.GetBaseName()[0]), 0)
    height = Height(
        bias=_value(texture, "bias", time, (0,) * 4)[channel],
        scale=_value(texture, "scale", time, (1,) * 4)[channel],
    )
    file = _source(texture, "file")
    if not file or not isinstance(asset := file.Get(time), Sdf.AssetPath) or not asset.path:
        raise ValueError(f"{texture.GetPath()} names no file")
    is_srgb = channel < 3 and _value(texture, "sourceColorSpace", time, "") == "sRGB"
    layer = file.GetPropertyStack(time)[0].layer
    return replace(
        height,
        texture=find_texture(asset, layer, channel, is_srgb),
        coordinates=_coordinates(texture, time),
        wraps=(
            _value(texture, "wrapS", time, "useMetadata"),
            _value(texture, "wrapT", time, "useMetadata"),
        ),
    )
