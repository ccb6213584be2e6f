"""A site's logo and its robot's picture, in the sizes that the page and the installed app need."""

import io
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from PIL import Image, ImageOps

from yatzy_env.errors import YatzyError
from yatzy_env.files import read_bytes

MAX_SVG_BYTES, MAX_PICTURE_BYTES, MAX_SIDE = 256 * 1024, 8 * 2**20, 4096
_FORMATS = ("PNG", "JPEG", "WEBP")
_SVG = "{http://www.w3.org/2000/svg}svg"
_SAFE_SHARE = 0.56  # of an icon's side. Android may cut off what lies outside such a square


class Picture(NamedTuple):
    """An SVG as it came, or pixels."""

    svg: bytes = b""
    pixels: Image.Image | None = None

    def fitted(self, name: str, width: int, height: int) -> tuple[str, bytes]:
        """A file's name and bytes. It keeps its shape, and is never enlarged."""
        if self.pixels is None:
            return f"{name}.svg", self.svg
        (small := self.pixels.copy()).thumbnail((width, height))
        return f"{name}.png", _png(small)

    def icon(self, side: int, ground: str | None = None) -> bytes:
        """A square of pixels. With a `ground`, it has a margin of that colour, for a mask."""
        assert self.pixels is not None
        inner = ImageOps.contain(self.pixels, (round(side * (_SAFE_SHARE if ground else 1)),) * 2)
        square = Image.new("RGBA", (side, side), ground or 0)
        square.alpha_composite(inner, ((side - inner.width) // 2, (side - inner.height) // 2))
        return _png(square)


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def read_picture(path: Path, what: str) -> Picture:
    if path.suffix.lower() == ".svg":
        return _read_svg(path, what)
    data = read_bytes(path, what, MAX_PICTURE_BYTES)
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if max(image.size) <= MAX_SIDE:
            return Picture(pixels=(ImageOps.exif_transpose(image) or image).convert("RGBA"))
    except Image.DecompressionBombError:
        pass
    except (OSError, SyntaxError, ValueError):
        cure = "save it as PNG, JPEG, WebP or SVG, with that ending"
        raise YatzyError(f"the {what} {path} is no picture, or is damaged: {cure}") from None
    raise YatzyError(f"the {what} {path} is too large: shrink it to {MAX_SIDE} pixels a side")


def _read_svg(path: Path, what: str) -> Picture:
    data = read_bytes(path, f"{what} in SVG", MAX_SVG_BYTES)
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise YatzyError(f"the {what} {path} is no SVG ({error}): export it again") from None
    if root.tag != _SVG:
        raise YatzyError(
            f'a browser would not show the {what} {path}: begin it with <svg xmlns="{_SVG[1:-4]}">'
        )
    return Picture(data)
