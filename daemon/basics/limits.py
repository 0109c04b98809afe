"""Limits on what is read. Each lies well above real use."""

MAX_BYTES = 2 * 1024**3
MAX_PAGES = 5000
MAX_PIXELS = 300_000_000
# A page is scaled down to this many pixels for reading: A4 at about 260 dpi.
READING_PIXELS = 6_500_000
CHILD_MEMORY_BYTES = 4 * 1024**3
PAGE_SECONDS = 180


MAX_MAIL_BYTES = 100 * 1024**2
MAX_ATTACHMENTS = 200
MAX_MAIL_DEPTH = 5
