"""The image that a model is shown. It is no larger than the lettering needs, since time goes with size."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from scanward.daemon.basics.text import HAN
from scanward.daemon.config.profiles import Profile
from scanward.daemon.model.geometry import Level, bounds, line_size
from scanward.daemon.model.page import Evidence, Original, Page
from scanward.daemon.ocr.model.trials import Step
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in
from scanward.daemon.sources import sheets

# An image may shrink to this share if that saves a row of tiles.
_SHRINK_TO_SAVE_TILES = 0.88
# Lines are shown this much larger, which costs time, if many of their words are less sure than this.
_MORE_DETAIL, _UNSURE_WORD = 1.5, 0.8
_MOST_ENLARGEMENT = 1.5
_LEAST_SIDE = 32
_QUALITY = 92


def picture(original: Original, page: Page, step: Step, profile: Profile, context: int) -> tuple[bytes, int]:
    """A JPEG of the step's lines, and the tokens that it takes.

    The same lines give the same bytes, so that a server can reuse its work.
    """
    evidence = page.evidence
    image = sheets.upright(original, page.source)
    as_read = PageImage(np.asarray(image.convert("L")), evidence.width)
    image = (Image.fromarray(as_read.pixels) if as_read.is_faint else image).convert("RGB")
    height = _small_line_height(evidence, step.lines) * image.height / evidence.height
    arrange = _stacked if step.view == "lines" else _cropped
    image = arrange(image, evidence, step.lines, height)
    scale = _detail(evidence, step.lines) * profile.line_height / height
    image = _sized(image, min(scale, _scale_to_fit(image, profile, context)), profile)
    output = io.BytesIO()
    image.save(output, "JPEG", quality=_QUALITY)
    return output.getvalue(), profile.image_tokens(*image.size)


def _scale_to_fit(image: Image.Image, profile: Profile, context: int) -> float:
    """The largest scale that leaves the answer its share of the context. A token that is begun counts whole."""
    if profile.tile:
        return math.inf
    tokens = profile.most_image_tokens(context)
    short, long = sorted(image.size)
    across = max(math.floor(math.sqrt(tokens * short / long)), 1)
    return profile.token_side * min(across / short, tokens // across / long)


def _stacked(image: Image.Image, page: Evidence, lines: list[int], margin: float) -> Image.Image:
    """The lines one below the other, which makes a small image of lines from all over a page."""
    pixels, gap = np.asarray(image), round(margin)
    crops = [Image.fromarray(crop(pixels, corners_in(pixels, page.lines[index].quad))) for index in lines]
    size = max(each.width for each in crops) + 2 * gap, sum(each.height + gap // 2 for each in crops) + 2 * gap
    sheet, top = Image.new("RGB", size, _paper(image)), gap
    for each in crops:
        sheet.paste(each, (gap, top))
        top += each.height + gap // 2
    return sheet


def _detail(page: Evidence, lines: list[int]) -> float:
    """Chinese characters, handwriting and poor print need more pixels than clean Latin type."""
    words = [word for index in lines for word in page.lines[index].words]
    hard = sum(word.confidence < _UNSURE_WORD or bool(HAN.match(word.text)) for word in words)
    return _MORE_DETAIL if hard >= len(words) / 4 else 1


def _small_line_height(page: Evidence, lines: list[int]) -> float:
    """In points. A quarter of the text is this small or smaller."""
    lengths, heights = zip(*(line_size(page, page.lines[index].quad) for index in lines), strict=True)
    return float(np.quantile(heights, 1 / 4, weights=lengths, method="inverted_cdf"))


def _paper(image: Image.Image) -> tuple[int, ...]:
    return tuple(int(value) for value in np.median(np.asarray(image)[::8, ::8], axis=(0, 1)))


def _cropped(image: Image.Image, page: Evidence, lines: list[int], margin: float) -> Image.Image:
    """The part of the page that holds the lines, levelled, with all other lines painted out."""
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
    skew = math.degrees(Level(page).skew)
    return region.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor=paper) if abs(skew) > 1 else region


def _sized(image: Image.Image, scale: float, profile: Profile) -> Image.Image:
    long, short = max(image.size), min(image.size)
    scale = min(scale, profile.long_edge / long)
    if profile.tile:
        # Such a server scales the long edge to its own size and pays by the tile, so only shape saves time.
        tiles = math.ceil(_SHRINK_TO_SAVE_TILES * short * scale / profile.tile)
        scale = min(profile.long_edge / long, tiles * profile.tile / short, _MOST_ENLARGEMENT * scale)
    sized = image.resize([max(_LEAST_SIDE, int(side * scale)) for side in image.size], Image.Resampling.LANCZOS)
    if not profile.tile:
        return sized
    sides = profile.long_edge, tiles * profile.tile
    sheet = Image.new("RGB", sides if image.width >= image.height else sides[::-1], _paper(sized))
    sheet.paste(sized)
    return sheet
