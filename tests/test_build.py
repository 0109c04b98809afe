"""Building the package."""

import shutil
import subprocess
from pathlib import Path

from support import installed

ROOT = Path(__file__).parents[1]


def test_a_clone_without_symlinks_does_not_build(tmp_path):
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    (package := tmp_path / ".src/scanward").mkdir(parents=True)
    for path in (ROOT / ".src/scanward").iterdir():
        if not path.name.startswith("__pycache"):
            (package / path.name).write_text(str(path.readlink()) if path.is_symlink() else "")
    result = subprocess.run([installed.program("uv"), "build", "--wheel"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "core.symlinks=true" in result.stderr
