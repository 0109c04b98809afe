"""Real HAProxy, Ollama and Transformers. Run with `pytest -m opt_in`; docs/development.md says what they need."""

import os
import re
import subprocess
import urllib.request
from contextlib import suppress
from importlib.resources import files

import psutil
import pytest
from support import installed, paper
from support.home import wait_for

from scanward.daemon.inference.process import free_port

pytestmark = [pytest.mark.opt_in, pytest.mark.timeout(1800)]

STRIP = paper.image(paper.LETTER, size=(460, 100), dpi=200)


@pytest.fixture
def serve(tmp_path):
    processes = []

    def start(command, url, **environment):
        with (tmp_path / "servers.log").open("a") as log:
            processes.append(psutil.Popen(command, env=os.environ | environment, stdout=log, stderr=log))

        def answers():
            with suppress(OSError):
                return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200

        wait_for(answers)
        return processes[-1]

    yield start
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for each in (*process.children(recursive=True), process):
                each.kill()
        process.wait()


def assert_read(page):
    assert max(attempt["agreement"] for attempt in page["attempts"]) > 0.5
    assert page["text"].split() == " ".join(paper.LETTER).split()


def test_no_page_is_lost_when_one_of_two_servers_behind_haproxy_dies(home, serve):
    model, ports = installed.vision_model("granite-docling"), [free_port() for _ in range(3)]
    command = [model["program"], "-m", model["weights"], "--mmproj", model["projector"], "--special", "-t", "1"]
    command += ["-c", "8192", "-np", "1", "--cache-ram", "0"]
    doomed, _ = (serve([*command, "--port", str(port)], f"http://127.0.0.1:{port}/health") for port in ports[:2])
    addresses = iter(f"127.0.0.1:{port}" for port in ports[::-1])
    shipped = (files("scanward") / "systemd/haproxy.cfg").read_text()
    (home.root / "haproxy.cfg").write_text(
        re.sub(r"(?m)^( +(?:bind|server \S+) )\S+", lambda line: line[1] + next(addresses), shipped)
    )
    serve([installed.program("haproxy"), "-db", "-f", home.root / "haproxy.cfg"], f"http://127.0.0.1:{ports[2]}/health")

    keys = {"server": "llama.cpp", "model": "granite-docling", "url": f"http://127.0.0.1:{ports[2]}/v1"}
    idle = doomed.cpu_times().user
    id = (
        home.configure(ocr=keys | {"concurrency": 2}).start().upload("four.tif", paper.stack(*[STRIP] * 4, kind="TIFF"))
    )
    home.wait(lambda: doomed.cpu_times().user > idle + 2)
    doomed.kill()
    pages = home.finished(id, seconds=1500)["pages"]
    assert [page["verdict"] for page in pages] == ["checked"] * 4


def test_ollama_reads_a_page(home, serve):
    ollama, address = installed.program("ollama"), f"127.0.0.1:{free_port()}"
    environment = {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(home.root / "ollama"), "OLLAMA_NO_CLOUD": "1"}
    environment["HOME"] = str(home.root)
    serve([ollama, "serve"], f"http://{address}/api/version", **environment)
    (home.root / "Modelfile").write_text(
        f"FROM {installed.model_file('smolvlm')}\nFROM {installed.model_file('mmproj-smolvlm')}\n"
        'TEMPLATE """<|im_start|>User:{{ .Prompt }}<end_of_utterance>\nAssistant:"""\n'
        "PARAMETER stop <end_of_utterance>\n"
    )
    subprocess.run([ollama, "create", "smolvlm"], cwd=home.root, env=os.environ | environment, check=True)
    home.configure(ocr={"server": "ollama", "model": "generic", "url": f"http://{address}/v1"})
    assert_read(home.read({"strip.png": paper.encoded(STRIP)})["strip.png"]["pages"][0])


def test_transformers_is_started_and_reads_a_page(home):
    keys = {"server": "transformers", "model": "granite-docling", "program": installed.program("transformers")}
    home.configure(ocr=keys | {"args": ["--device", "cpu", "--dtype", "float32"]})
    assert_read(home.read({"strip.png": paper.encoded(STRIP)})["strip.png"]["pages"][0])
