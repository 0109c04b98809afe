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
# A container holds this many files, MAX_BYTES in all, and other containers to this depth.
MAX_MEMBERS, MAX_DEPTH = 1000, 5
# Of a file that is only text, and of the text within an office file.
MAX_TEXT_BYTES = 50 * 1024**2
