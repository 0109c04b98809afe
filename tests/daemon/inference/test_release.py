"""Fetching llama.cpp's release build, against a stand-in for its releases."""

import hashlib
import io
import json
import os
import platform
import random
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import installed, paper
from support.home import COMMAND
from support.stand_in import Program

from scanward.daemon.config.loading import load
from scanward.daemon.inference import release
from scanward.daemon.model.errors import Unavailable
from scanward.dashboard.cli.fetching import offer_program

ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
WORKS = b"#!/bin/sh\nexit 0\n"
KINDS = ("", "vulkan-", "cuda-13.4-", "cuda-12.8-")
ONLY_ITS_VERSION = b'#!/bin/sh\n[ "$1" = --version ] || { echo "%s" >&2; exit 1; }'


class Releases(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, start = self.server, int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        server.requests.append((self.path, start, self.headers.get("Authorization")))
        if self.path == "/releases/tags/b1":
            self._send(
                200, json.dumps({"assets": [*map(self._asset, KINDS), self._asset("cuda-12.8-", "cudart-")]}).encode()
            )
        elif not self.path.startswith("/files/") or (start and server.cut_at):
            self._send(404, b"")
        else:
            self._send(206 if start else 200, self._content(self.path)[start:], server.cut_at)

    def _content(self, name):
        return RUNTIME if "cudart" in name else self.server.archive

    def _asset(self, kind, prefix=""):
        name = f"{prefix}llama-b1-bin-ubuntu-{kind}{ARCHITECTURE}.tar.gz"
        digest = hashlib.sha256(self._content(name))
        url = f"http://127.0.0.1:{self.server.server_port}/files/{name}"
        asset = {"name": name, "size": len(self._content(name)), "digest": f"sha256:{digest.hexdigest()}"}
        return asset | {"browser_download_url": url} | self.server.overrides

    def _send(self, status, content, cut_at=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:cut_at])


def packed(files):
    """A text stands for a link."""
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"llama-b1/{name}")
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size, member.mode = len(content), 0o4755
            archive.addfile(member, io.BytesIO(content))
    return output.getvalue()


RUNTIME = packed({"libcudart.so.12": b"x"})


@pytest.fixture
def releases(home, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Releases)
    server.archive, server.cut_at, server.overrides, server.requests = packed({"llama-server": WORKS}), None, {}, []
    server.program = Program(home, ["\n\n".join(paper.BILL)])
    server.folder = home.root / "models/llama.cpp"
    settings = {"version": "b1", "build": "cpu", "releases": f"http://127.0.0.1:{server.server_port}/releases"}
    ocr = {key: value for key, value in server.program.settings.items() if key != "program"}
    home.configure(ocr=ocr, llama_cpp=settings)
    home.set_variables(monkeypatch, PATH=str(home.root), NO_PROXY="127.0.0.1", HF_TOKEN="x")
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_running_daemon_fetches_nothing_itself_and_uses_what_the_command_brings(home, releases):
    releases.archive = packed({"llama-server": releases.program.path.read_bytes()})
    assert "scanward models pull" in home.run("status").stdout
    document = home.start().add("bill.png", paper.scan(paper.BILL))
    assert (document["pages"][0]["reason"], releases.requests) == ("no_model", [])
    assert b"scanward models pull" in home.request("GET", "/").data
    assert "is a download of" in home.run("models", "pull", "--yes").stderr
    home.when(document["id"], lambda each: each["pages"][0]["verdict"] == "checked")
    assert home.api("status")["notes"] == []
    assert {token for _, _, token in releases.requests} == {None}


@pytest.fixture
def real():
    """A real llama-server. It is looked for before `releases` empties the PATH."""
    return Path(installed.program("llama-server")).resolve()


def test_a_real_server_in_the_releases_layout_is_fetched_and_runs(home, real, releases):
    libraries = [path for path in (real.parent / "lib", real.parents[1] / "lib") if path.is_dir()]
    releases.archive = packed({"llama-server": real.read_bytes(), "llama-cli": "llama-server"})
    home.environment["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    home.configure(llama_cpp={"build": "vulkan"}).run("models", "pull", "--yes")
    assert "vulkan" in releases.requests[-1][0]
    result = subprocess.run([releases.folder / "b1/llama-cli", "--help"], env=home.environment, capture_output=True)
    assert b"--mmproj" in result.stdout


@pytest.mark.parametrize(("answer", "is_fetched"), [(b"n\n", False), (b"y\n", True)])
def test_the_size_is_said_and_the_owner_is_asked(home, releases, answer, is_fetched):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    result = subprocess.run([*COMMAND, "models", "pull"], env=home.environment, stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert result.stderr.index(b" MB") < result.stderr.index(b"Fetch it?")
    assert (releases.folder / "b1/llama-server").exists() == is_fetched


def test_nothing_is_fetched_unasked_or_if_there_is_a_program(home, releases):
    assert "--yes" in home.run("models", "pull", input="").stderr
    (home.root / "llama-server").symlink_to(releases.program.path)
    home.run("models", "pull", "--yes")
    assert releases.requests == []


def test_a_download_that_is_cut_off_resumes(home, releases):
    releases.archive = packed({"llama-server": WORKS, "libllama.so": random.Random(1).randbytes(25_000_000)})
    releases.cut_at = 15_000_000
    assert "resume" in home.run("models", "pull", "--yes", status=1).stderr
    releases.cut_at = None
    home.run("models", "pull", "--yes")
    assert releases.requests[-1][1] > 0
    assert [path.name for path in releases.folder.iterdir()] == ["b1"]


@pytest.mark.parametrize(
    ("files", "overrides", "message"),
    [
        ({"llama-server": WORKS}, {"digest": "sha256:00"}, "corrupt"),
        ({"llama-server": WORKS}, {"digest": None}, "with a digest"),
        ({"llama-server": b"#!/bin/sh\necho libgomp.so.1: not found >&2; exit 127"}, {}, "libgomp.so.1"),
        ({"llama-server": ONLY_ITS_VERSION % b"libgomp.so.1: cannot open shared object"}, {}, "Install libgomp1"),
        ({"llama-server": ONLY_ITS_VERSION % b"version GLIBC_2.38 not found"}, {}, "newer system"),
        ({"a": "../../b", "c/a": WORKS}, {}, "not laid out"),
    ],
)
def test_a_build_that_is_not_sound_is_not_installed(home, releases, files, overrides, message):
    releases.archive, releases.overrides = packed(files), overrides
    assert message in home.run("models", "pull", "--yes", status=1).stderr
    assert not list(releases.folder.glob("*/*"))


def test_nothing_is_unpacked_outside_the_builds_folder(home, releases):
    releases.archive = packed({"llama-server": WORKS, "../../../up": b"x", "out": str(home.root), "out/in": b"x"})
    home.run("models", "pull", "--yes")
    assert {path.parent for name in ("up", "in") for path in home.root.rglob(name)} == {releases.folder / "b1"}
    assert (releases.folder / "b1/llama-server").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize(("devices", "kinds"), [("CUDA0: RTX 4060 (8188 MiB, 7900 MiB free)", 1), ("", 2)])
def test_an_nvidia_card_gets_cuda_and_a_build_that_sees_no_card_gives_way(home, releases, monkeypatch, devices, kinds):
    releases.archive = packed({"llama-server": f"#!/bin/sh\necho '{devices}'".encode()})
    monkeypatch.setattr(release, "_has_cuda", lambda: True)
    monkeypatch.setattr(release, "_has_usable_gpu", lambda: False)
    offer_program(load(home.configure(llama_cpp={"build": "auto"}).config), is_wanted=True)
    names = [f"{prefix}llama-b1-bin-ubuntu-cuda-12.8-" for prefix in ("", "cudart-")] + ["llama-b1-bin-ubuntu-"]
    assert [path for path, _, _ in releases.requests[1:]] == [
        f"/files/{name}{ARCHITECTURE}.tar.gz" for name in names[: 1 + kinds]
    ]
    assert (releases.folder / "b1/libcudart.so.12").exists() == bool(devices)


def test_a_pinned_hash_stands_over_the_published_one(home, releases, monkeypatch):
    monkeypatch.setitem(release._PINNED, f"llama-b1-bin-ubuntu-{ARCHITECTURE}.tar.gz", "00")
    with pytest.raises(Unavailable, match="corrupt"):
        offer_program(load(home.config), is_wanted=True)
