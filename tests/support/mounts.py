import subprocess
from contextlib import contextmanager

from support import installed


@contextmanager
def mounted(*arguments):
    """`mount`, whose last argument is a folder to make."""
    installed.require_root()
    arguments[-1].mkdir(exist_ok=True)
    subprocess.run(["mount", *arguments], check=True)
    try:
        yield arguments[-1]
    finally:
        subprocess.run(["umount", "--lazy", arguments[-1]], check=True)
