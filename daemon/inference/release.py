"""llama.cpp's own release build: finding this machine's, and installing it. Only commands do this, when asked."""

import ctypes.util
import platform
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from huggingface_hub import get_session
from pydantic import BaseModel

from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import LlamaCpp
from scanward.daemon.inference.download import download
from scanward.daemon.inference.remote import RemoteFile
from scanward.daemon.model.errors import Unavailable

_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}
_OTHERWISE = "Or install llama-server yourself, and put it on PATH."
_SECONDS_TO_WAIT = 60
_MAX_FILES, _MAX_UNPACKED_BYTES = 1000, 2 * 1024**3
_END_OF_OUTPUT = 300


class _Asset(BaseModel):
    name: str
    size: int
    browser_download_url: str
    digest: str | None = None


class _Release(BaseModel):
    assets: list[_Asset]


def build_for_this_machine(settings: LlamaCpp) -> RemoteFile:
    """The archive to download, with the digest that its release publishes."""
    architecture = _ARCHITECTURES.get(platform.machine())
    if not architecture:
        raise Unavailable(f"llama.cpp publishes no build for {platform.machine()}. Compile it, and put it on PATH.")
    is_vulkan = settings.build == "vulkan" or (settings.build == "auto" and _has_usable_gpu())
    name = f"llama-{settings.version}-bin-ubuntu-{'vulkan-' if is_vulkan else ''}{architecture}.tar.gz"
    asset = next((each for each in _assets(settings) if each.name == name), None)
    algorithm, _, digest = (asset.digest or "").partition(":") if asset else ("", "", "")
    if asset is None or algorithm != "sha256":
        raise Unavailable(f"the release has no {name} with a digest. Set another `version` under [llama_cpp].")
    return RemoteFile(name, asset.size, digest, asset.browser_download_url)


def _has_usable_gpu() -> bool:
    """Vulkan needs a device, its loader and a driver."""
    devices = [*Path("/dev/dri").glob("renderD*"), *Path("/dev").glob("nvidia[0-9]*")]
    drivers = [path for root in ("/usr/share", "/etc") for path in Path(root, "vulkan/icd.d").glob("*.json")]
    return bool(devices and drivers and ctypes.util.find_library("vulkan"))


def _assets(settings: LlamaCpp) -> list[_Asset]:
    url = f"{settings.releases.rstrip('/')}/tags/{settings.version}"
    try:
        response = get_session().get(url, timeout=_SECONDS_TO_WAIT)
        if response.status_code != 404:
            return _Release.model_validate_json(response.raise_for_status().content).assets
    except Exception as error:
        raise Unavailable(f"{url} could not be read ({type(error).__name__}). Try later. {_OTHERWISE}") from error
    raise Unavailable(f"llama.cpp has no release {settings.version}. Correct `version` under [llama_cpp].")


def install(build: RemoteFile, archive: Path, program: Path) -> None:
    """Download a build to `archive` and unpack it. It comes to be `program` only if it runs here."""
    try:
        download(build, archive, {})
    except Unavailable:
        raise
    except Exception as error:
        raise Unavailable(f"the download of {build.name} broke off. Run this again to resume it.") from error
    with tempfile.TemporaryDirectory(dir=archive.parent, prefix=".unpacking-") as scratch:
        folder = Path(scratch, "build")
        folder.mkdir()
        _unpack(archive, folder)
        _try(folder / program.name)
        shutil.rmtree(program.parent, ignore_errors=True)
        folder.rename(program.parent)
    archive.unlink()


def _unpack(archive: Path, folder: Path) -> None:
    """A build is one folder of files, and of links between them. Only their last names are used, so none can leave."""
    unpacked = 0
    try:
        with tarfile.open(archive) as files:
            for count, member in enumerate(files):
                unpacked += member.size
                if count > _MAX_FILES or unpacked > _MAX_UNPACKED_BYTES:
                    raise tarfile.TarError("it is too large")
                _extract(files, member, folder / PurePosixPath(member.name).name)
    except (tarfile.TarError, EOFError, FileExistsError) as error:
        archive.unlink()
        raise Unavailable(f"{archive.name} is not laid out as a release build: {error}. {_OTHERWISE}") from error


def _extract(files: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    if member.issym() or member.islnk():
        target.symlink_to(PurePosixPath(member.linkname).name)
    elif member.isfile() and (content := files.extractfile(member)):
        with target.open("xb") as file:
            shutil.copyfileobj(content, file)
        target.chmod(0o755 if member.mode & 0o100 else 0o644)


def _try(program: Path) -> None:
    try:
        result = subprocess.run([program, "--version"], capture_output=True, errors="replace", timeout=_SECONDS_TO_WAIT)
        if result.returncode == 0:
            return
        reason = one_line(result.stderr)[-_END_OF_OUTPUT:] or f"it ended with status {result.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = getattr(error, "strerror", None) or "it did not end"
    raise Unavailable(
        f"this build does not run here: {reason}. Install the library that it names, if it names one "
        f'(libgomp1 is a common one), or set `build = "cpu"` under [llama_cpp]. {_OTHERWISE}'
    )
