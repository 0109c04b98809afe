"""Numbered steps that bring any older database up to date. A released step never changes."""

import sys

# sqlite-utils loads numpy and pandas if it finds them. The daemon's main process must stay small without them.
_hidden = [name for name in ("numpy", "pandas") if name not in sys.modules]
sys.modules.update(dict.fromkeys(_hidden))  # type: ignore[arg-type]
try:
    from sqlite_utils import Database as Database
    from sqlite_utils import Migrations

    from scanward.migrations import m001_initial, m002_page_layers, m003_format_3, m004_format_4
finally:
    for _name in _hidden:
        del sys.modules[_name]

migrations = Migrations("scanward")
NAMES = []
for step in (m001_initial, m002_page_layers, m003_format_3, m004_format_4):
    NAMES.append(step.__name__.rpartition(".")[2])
    migrations(name=NAMES[-1])(step.apply)
