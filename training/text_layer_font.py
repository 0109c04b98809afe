"""Build the font of the PDF's invisible text layer, whose one glyph is a box."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

FILE = Path(__file__).parents[1] / "daemon/export/text_layer.ttf"
# In thousandths of the type's size.
WIDTH, ASCENT, DESCENT = 500, 800, -200


def main() -> None:
    box = TTGlyphPen(None)
    box.moveTo((0, DESCENT))
    for corner in ((0, ASCENT), (WIDTH, ASCENT), (WIDTH, DESCENT)):
        box.lineTo(corner)
    box.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": box.glyph()}
    font = FontBuilder(unitsPerEm=1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (WIDTH, 0)))
    font.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    font.updateHead(created=0, modified=0)
    font.save(FILE)


if __name__ == "__main__":
    main()
