"""The image that a model is shown. It is no larger than the lettering needs, since time goes with size."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from scanward.daemon.geometry import Level, bounds, line_size
from scanward.daemon.inference.profiles import Profile
from scanward.daemon.pages import source
from scanward.daemon.reading.scan import prepare
from scanward.daemon.records import Original, Page, Step
from scanward.daemon.text import HAN

_SHRINK_TO_SAVE_TILES = 0.88
_MORE_DETAIL = 1.5


def picture(original: Original, page: Page, step: Step, profile: Profile) -> bytes:
    """A JPEG of the step's lines. The same lines give the same bytes, so that a server can reuse its work."""
    image = Image.fromarray(prepare(np.asarray(source.upright(original, page.source)))[0]).convert("RGB")
    height = _small_line_height(page, step.lines) * image.height / page.height
    image = _cropped(image, page, step.lines, height)
    output = io.BytesIO()
    _sized(image, _detail(page, step.lines) * profile.line_height / height, profile).save(output, "JPEG", quality=92)
    return output.getvalue()


def _detail(page: Page, lines: list[int]) -> float:
    """Chinese characters, handwriting and poor print need more pixels than clean Latin type."""
    words = [word for index in lines for word in page.lines[index].words]
    hard = sum(word.confidence < 0.8 or bool(HAN.match(word.text)) for word in words)
    return _MORE_DETAIL if hard >= 0.25 * len(words) else 1


def _small_line_height(page: Page, lines: list[int]) -> float:
    """In points. A quarter of the text is this small or smaller."""
    lengths, heights = zip(*(line_size(page, page.lines[index].quad) for index in lines), strict=True)
    return float(np.quantile(heights, 0.25, weights=lengths, method="inverted_cdf"))


def _paper(image: Image.Image) -> tuple[int, ...]:
    return tuple(int(value) for value in np.median(np.asarray(image)[::8, ::8], axis=(0, 1)))


def _cropped(image: Image.Image, page: Page, lines: list[int], margin: float) -> Image.Image:
    outlines = [[(x * image.width, y * image.height) for x, y in line.quad] for line in page.lines]
    paper, shown = _paper(image), set(lines)
    others = Image.new("1", image.size)
    for index in sorted(range(len(outlines)), key=shown.__contains__):
        ImageDraw.Draw(others).polygon(outlines[index], fill=index not in shown)
    image.paste(paper, mask=others)
    left, top, right, bottom = bounds(point for index in lines for point in outlines[index])
    region = image.crop(
        (
            max(left - margin, 0),
            max(top - margin, 0),
            min(right + margin, image.width),
            min(bottom + margin, image.height),
        )
    )
    skew = math.degrees(Level(page, page.lines).skew)
    return region.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor=paper) if abs(skew) > 1 else region


def _sized(image: Image.Image, scale: float, profile: Profile) -> Image.Image:
    long, short = max(image.size), min(image.size)
    scale = min(scale, profile.long_edge / long)
    if profile.tile:
        # Such a server scales the long edge to its own size and pays by the tile, so only shape saves time.
        tiles = math.ceil(_SHRINK_TO_SAVE_TILES * short * scale / profile.tile)
        scale = min(profile.long_edge / long, tiles * profile.tile / short, 1.5 * scale)
    sized = image.resize([max(32, int(side * scale)) for side in image.size], Image.Resampling.LANCZOS)
    if not profile.tile:
        return sized
    sides = profile.long_edge, tiles * profile.tile
    sheet = Image.new("RGB", sides if image.width >= image.height else sides[::-1], _paper(sized))
    sheet.paste(sized)
    return sheet
