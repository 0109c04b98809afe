"""llama.cpp's own release build: finding this machine's, and installing it. Only commands do this, when asked."""

import ctypes.util
import platform
import re
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from huggingface_hub import get_session
from pydantic import BaseModel

from scanward.daemon.config.settings import LlamaCpp
from scanward.daemon.inference.download import download, why_unreachable
from scanward.daemon.inference.remote import Build, DoesNotRun, RemoteFile
from scanward.daemon.inference.trial_start import why_it_does_not_run
from scanward.daemon.model.errors import Unavailable

_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}
_OTHERWISE = "Or install llama-server yourself, and put it on PATH."
_SECONDS_TO_WAIT = 60
_MAX_FILES, _MAX_UNPACKED_BYTES = 1000, 2 * 1024**3
_IN_A_NAME = {"cuda": r"cuda-[\d.]+-", "vulkan": "vulkan-", "cpu": ""}
# An archive that is not named here is checked against the digest that its release publishes.
_PINNED = {
    "llama-b11856-bin-ubuntu-x64.tar.gz": "71b660dd4a90c13db899acdef59862226f7ec8d27907b7c107febc99904c00be",
    "llama-b11856-bin-ubuntu-arm64.tar.gz": "540871d9a0aac2b9b92ff42dd6f14449e418a7638302e7c11ccaa9f8b9dc6c98",
}


class _Asset(BaseModel):
    name: str
    size: int
    browser_download_url: str
    digest: str | None = None


class _Release(BaseModel):
    assets: list[_Asset]


def builds_for_this_machine(settings: LlamaCpp) -> list[Build]:
    """The builds that may work here, the fastest first."""
    architecture = _ARCHITECTURES.get(platform.machine())
    if not architecture:
        raise Unavailable(f"llama.cpp publishes no build for {platform.machine()}. Compile it, and put it on PATH.")
    usable = {"cuda": _has_cuda(), "vulkan": _has_usable_gpu(), "cpu": True}
    kinds = [kind for kind in usable if (usable[kind] if settings.build == "auto" else kind == settings.build)]
    files = {each.name: file for each in _assets(settings) if (file := _checkable(each))}
    builds = []
    for kind in kinds:
        # The oldest CUDA runs on the most cards and drivers.
        pattern = rf"llama-{re.escape(settings.version)}-bin-ubuntu-{_IN_A_NAME[kind]}{architecture}\.tar\.gz"
        for name in sorted(filter(re.compile(pattern).fullmatch, files))[:1]:
            parts = [files[each] for each in (name, f"cudart-{name}") if each in files]
            builds.append(Build(parts, must_see_a_card=kind != "cpu" and settings.build == "auto"))
    if not builds:
        wanted = f"{kinds[-1]} build for {architecture}"
        raise Unavailable(f"the release has no {wanted} with a digest. Set another `version` under [llama_cpp].")
    return builds


def _checkable(asset: _Asset) -> RemoteFile | None:
    algorithm, _, published = (asset.digest or "").partition(":")
    digest = _PINNED.get(asset.name) or (published if algorithm == "sha256" else None)
    return RemoteFile(asset.name, asset.size, digest, asset.browser_download_url) if digest else None


def _has_cuda() -> bool:
    return Path("/dev/nvidiactl").exists() and bool(ctypes.util.find_library("cuda"))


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
        raise Unavailable(f"{why_unreachable(url, error)}. Check the network, and try again. {_OTHERWISE}") from error
    raise Unavailable(f"llama.cpp has no release {settings.version}. Correct `version` under [llama_cpp].")


def install(build: Build, program: Path) -> None:
    """Download a build beside `program`'s folder and unpack it. It comes to be that folder only if it runs here."""
    archives = build.archives_beside(program.parent)
    for file, archive in zip(build.files, archives, strict=True):
        try:
            download(file, archive, {})
        except Unavailable:
            raise
        except Exception as error:
            raise Unavailable(f"the download of {file.name} broke off. Run this again to resume it.") from error
    with tempfile.TemporaryDirectory(dir=archives[0].parent, prefix=".unpacking-") as scratch:
        folder = Path(scratch, "build")
        folder.mkdir()
        for archive in archives:
            _unpack(archive, folder)
            archive.unlink()
        if reason := why_it_does_not_run(folder / program.name, Path(scratch), must_see_a_card=build.must_see_a_card):
            raise DoesNotRun(f"{build.files[0].name} does not run here: {reason} {_OTHERWISE}")
        shutil.rmtree(program.parent, ignore_errors=True)
        folder.rename(program.parent)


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
