"""One channel of a texture's files, as a map."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import OpenImageIO
from numpy.typing import NDArray
from pxr import Ar, Sdf, UsdShade

from .. import Context, Map
from .._structs import MAX_MAP_SIDE


@dataclass(frozen=True)
class Texture:
    files: tuple[tuple[int, str], ...]  # by UDIM number, or 0
    channel: int
    is_srgb: bool


class LoadedTexture(NamedTuple):
    map: Map
    wraps: tuple[str, str]  # that the file itself asks for


def find_texture(asset: Sdf.AssetPath, layer: Sdf.Layer, channel: int, is_srgb: bool) -> Texture:
    if UsdShade.UdimUtils.IsUdimIdentifier(asset.path):
        tiles = UsdShade.UdimUtils.ResolveUdimTilePaths(asset.path, layer)
        files = tuple((int(number), str(path)) for path, number in tiles)
    else:
        files = ((0, asset.resolvedPath),) if asset.resolvedPath else ()
    if not files:
        raise ValueError(f"the texture {asset.path} is not found")
    return Texture(files, channel, is_srgb)


def _read_channel(path: str, channel: int) -> tuple[NDArray[Any], str]:
    hints = OpenImageIO.ImageSpec()
    hints.attribute("oiio:UnassociatedAlpha", 1)
    image = OpenImageIO.ImageBuf(path, 0, 0, hints)
    spec = image.spec()
    if image.has_error:
        raise ValueError(image.geterror())
    # An offset in a PNG or a TIFF only says where the image was cut from.
    window = spec.roi_full if image.file_format_name == "openexr" else spec.roi
    if spec.deep or max(spec.width, spec.height, window.width, window.height) > MAX_MAP_SIDE:
        raise ValueError(f"it is deep, or has a side of over {MAX_MAP_SIDE} texels")
    # As UsdUVTexture says, one or two channels are grey and alpha.
    source = (0, 0, 0, 1)[channel] if spec.nchannels <= 2 else channel
    texels: Any = np.ones((1, 1), np.float32)
    if source < spec.nchannels:
        window.chbegin, window.chend = source, source + 1
        # Eight bits are widened, so that mip levels keep their fractions.
        is_unorm = spec.format in (OpenImageIO.TypeUInt8, OpenImageIO.TypeUInt16)
        texels = image.get_pixels(OpenImageIO.UINT16 if is_unorm else OpenImageIO.FLOAT, window)
    if image.has_error:
        raise ValueError(image.geterror())
    return texels, spec.get_string_attribute("wrapmodes")


def _read_asset(path: str, channel: int) -> tuple[NDArray[Any], str]:
    """Through USD's resolver, which also reads from packages."""
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "texture." + Ar.GetResolver().GetExtension(path))
        try:
            copy.write_bytes(asset.GetBuffer() if asset else b"")
            return _read_channel(str(copy), channel)
        except ValueError as cause:
            reason = str(cause).replace(str(copy), path).partition("\n")[0]
            raise ValueError(f"the texture {path} cannot be read: {reason}") from None


def _linear(texels: NDArray[Any]) -> NDArray[Any]:
    coded = texels / np.float32(65535) if texels.dtype == np.uint16 else texels
    curved = ((coded.clip(0) + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(coded <= 0.04045, coded / 12.92, curved))


def load_texture(context: Context, texture: Texture) -> LoadedTexture:
    tiles, modes = {}, ""
    for udim, path in texture.files:
        texels, modes = _read_asset(path, texture.channel)
        tiles[udim] = _linear(texels) if texture.is_srgb else texels
    wraps = (modes or "black").replace("periodic", "repeat").split(",")
    return LoadedTexture(Map(context, tiles), (wraps[0], wraps[-1]))
