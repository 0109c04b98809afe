"""Reading a page in this process."""

from scanward.daemon.derive.view import view_of
from scanward.daemon.layout.blocks import lay_out
from scanward.daemon.layout.first_reading import read_page
from scanward.daemon.records.page import Original, Source


def laid_out(folder, content, **options):
    path = folder / f"{abs(hash(content))}.{'pdf' if content.startswith(b'%PDF') else 'png'}"
    path.write_bytes(content)
    page = read_page(Original(path), Source("", 0), **options)
    return lay_out(Original(path), page) if page.evidence.lines else page


def view(folder, content, **options):
    return view_of(laid_out(folder, content, **options))
