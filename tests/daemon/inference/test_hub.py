"""Downloading weights, against a stand-in for the hub."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import paper
from support.stand_in import Program

FILES = {
    name: random.Random(name).randbytes(size)
    for name, size in (("GLM-OCR-Q8_0.gguf", 25_000_000), ("GLM-OCR-f16.gguf", 99), ("mmproj-GLM-OCR-Q8_0.gguf", 99))
}


def entry(name, content):
    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 1}
    return {"type": "file", "path": name, "size": len(content), "oid": "0", "lfs": lfs}


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        name, mode = self.path.partition("?")[0].rpartition("/")[2], self.server.mode
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        self.server.starts.append((name, start))
        content = (
            FILES[name][start:] if name in FILES else json.dumps([entry(*each) for each in FILES.items()]).encode()
        )
        is_refused = mode == "refuse" or (mode == "cut" and start)
        self.send_response(403 if is_refused else 206 if start else 200)
        self.send_header("Content-Length", "0" if is_refused else str(len(content)))
        self.end_headers()
        if not is_refused:
            self.wfile.write(content[:15_000_000] if mode == "cut" else content[::-1] if mode == name else content)


@pytest.fixture
def hub(home):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.mode, server.starts = "serve", []
    home.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
    home.environment |= {"HF_HOME": str(home.root / "hub"), "no_proxy": "127.0.0.1"}
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def downloaded(home):
    return [row["name"] for row in home.json("models")["models"] if row["downloaded"]]


def test_a_download_that_is_cut_off_resumes(home, hub):
    hub.mode = "cut"
    home.run("models", "pull", status=1)
    assert downloaded(home) == []
    hub.mode, hub.starts = "serve", []
    weights, projector = home.run("models", "pull").stdout.splitlines()
    assert dict(hub.starts)["GLM-OCR-Q8_0.gguf"] > 0
    assert (home.root / weights).read_bytes() == FILES["GLM-OCR-Q8_0.gguf"]
    assert "mmproj" in projector
    assert {name for name, _ in hub.starts} <= {"main", *FILES}
    assert downloaded(home) == ["glm-ocr"]
    assert "f16" in home.run("models", "pull", "glm-ocr:F16").stdout


def test_a_corrupt_download_is_not_kept(home, hub):
    hub.mode = "GLM-OCR-Q8_0.gguf"
    assert "corrupt" in home.run("models", "pull", status=1).stderr
    assert not list(home.root.glob("models/*/*.gguf*"))


def test_a_refusal_is_waited_out_and_the_server_then_gets_local_paths(home, hub):
    program, hub.mode = Program(home, ["\n\n".join(paper.BILL)]), "refuse"
    home.configure(ocr={"server": "llama.cpp", "program": str(program.path)}).start()
    id = home.upload("bill.png", paper.scan(paper.BILL))
    assert "hub refused" in home.when(id, lambda each: each["files"]["pdf"] and each["waiting_for"])["waiting_for"]
    hub.mode = "serve"
    home.run("retry")
    assert home.finished(id)["pages"][0]["attempts"][0]["model"] == "glm-ocr"
    assert str(home.root / "models/ggml-org--GLM-OCR-GGUF/GLM-OCR-Q8_0.gguf") in program.starts[0]["arguments"]
    assert "downloading glm-ocr" in home.log.read_text()


def test_a_model_that_would_not_fit_is_not_downloaded(home, hub):
    error = home.configure(memory_budget="900MiB").run("models", "pull", status=1).stderr
    assert 'model = "granite-docling"' in error
    assert {name for name, _ in hub.starts} == {"main"}
