"""LaTeX within a line. Models write ordinary quantities in it too, such as 19\\%, which are only text."""

import re

INLINE_MATH = re.compile(r"\$(?=[^$\n]{0,300}[\\^_=])(?![\d.,]+\s[^$\\^_]*\$)[^$\n]{1,300}\$(?!\d)|\$[A-Za-z]{1,2}\$")

_PARENTHESISED = re.compile(r"\\\((.{1,300}?)\\\)")
_DOLLARS = re.compile(r"\$ ?\\\$[\d.,{} ]{1,30}\$")
_UPRIGHT = re.compile(r"\\(?:text|mathrm|mathbf|textbf|operatorname) *\{([^{}]*)\}")
_SIGNS = {
    r"\^ *\{? *\\circ *\}? *|\\degree *": "°",
    r"\^ *(?:2(?!\d)|\{ *2 *\})": "²",
    r"\^ *(?:3(?!\d)|\{ *3 *\})": "³",
    r"\\times\b": "×",
    r"\\pm\b": "±",
    r"\\mu\b *": "µ",
    r"\\euro\b": "€",
    r"\\pounds\b *": "£",
    r"\\([%$#])": r"\1",
    r"\{([.,])\}": r"\1",
    r"\\[,;: ]|~": " ",
}
_NUMBER = r"[-+−±]? ?[$€£#]?\d[\d.,:]*(?: \d{3})*(?:[.,]\d+)?"
_UNIT = r"(?:[%€$£]|° ?[CF]?|[A-Za-zµ]{1,4} ?[²³]?(?:/[A-Za-z]{1,4}[²³]?)?)"
_QUANTITY = re.compile(rf"{_NUMBER} ?{_UNIT}?(?: ?[×±] ?{_NUMBER} ?{_UNIT}?){{0,3}}|[kcm]?m ?[²³]|[²³%]|° ?[CF]?")


def as_quantity(latex: str) -> str | None:
    """What LaTeX prints, if that is no more than a number and its unit."""
    text = _UPRIGHT.sub(r"\1", latex)
    for command, sign in _SIGNS.items():
        text = re.sub(command, sign, text)
    text = " ".join(text.split())
    return text if _QUANTITY.fullmatch(text) else None


def with_plain_quantities(text: str) -> str:
    """Text in which only real mathematics is left as LaTeX, between dollar signs."""

    def plain(math: re.Match[str]) -> str:
        return as_quantity(math[0][1:-1]) or math[0]

    text = _PARENTHESISED.sub(lambda math: as_quantity(math[1]) or f"${math[1]}$", text)
    return INLINE_MATH.sub(plain, _DOLLARS.sub(plain, text))
