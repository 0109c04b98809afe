"""Programs and weights that some tests need. Without them, those tests skip."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


def model_file(name):
    path = Path(os.environ.get("SCANWARD_TEST_MODELS", "build/models"), f"{name}-Q8_0.gguf").absolute()
    return str(path) if path.exists() else pytest.skip("needs weights: uv run tests/make_models.py build/models")


def vision_model(name):
    files = {"weights": model_file(name), "projector": model_file(f"mmproj-{name}")}
    profile = name if name == "granite-docling" else "generic"
    return {"server": "llama.cpp", "program": program("llama-server"), "model": profile} | files


def require_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def tesseract_with(language):
    listed = subprocess.run([program("tesseract"), "--list-langs"], capture_output=True, text=True, check=True)
    if language not in listed.stdout.split():
        pytest.skip(f"needs Tesseract's language {language}")
