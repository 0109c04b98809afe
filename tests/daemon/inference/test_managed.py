"""Starting, supervising and stopping a model server."""

import psutil
import pytest
from support import paper
from support.home import is_gone, wait_for
from support.stand_in import Program

BILL = "\n\n".join(paper.BILL)


def started(home, *scripts, **keys):
    program = Program(home, *scripts)
    home.configure(ocr=program.settings | keys).start()
    return program, home.upload("bill.png", paper.scan(paper.BILL))


def outcomes(document):
    return [attempt["outcome"] for attempt in document["pages"][0]["attempts"]]


def test_it_starts_with_a_key_and_explicit_flags_and_stops_when_idle(home):
    home.separate()
    home.environment["LLAMA_ARG_CTX_SIZE"] = "7"
    program, id = started(home, [BILL], idle_seconds=1)
    assert outcomes(home.finished(id)) == ["accepted"]
    start = program.starts[0]
    flags = " ".join(start["arguments"])
    assert "--host 127.0.0.1" in flags
    assert "-c 8192 -np 1 --cache-ram 0" in flags
    assert f"-m {home.root}/model.gguf" in flags
    assert "LLAMA_ARG_CTX_SIZE" not in start["environment"]
    assert start["environment"]["MALLOC_ARENA_MAX"] == "1"
    assert start["environment"]["LLAMA_API_KEY"] not in flags + home.log.read_text()
    assert home.api("status")["servers"][0]["device"] == "CPU"
    home.wait(lambda: not psutil.Process(home.process.pid).children())


@pytest.mark.parametrize("failure", [[{"die": True}], [{"text": "North", "hold": True}], "fail"])
def test_a_crash_a_stall_or_a_failed_start_spends_no_attempt(home, failure):
    program, id = started(home, failure, [BILL], stall_seconds=1)
    assert outcomes(home.finished(id)) == ["accepted"]
    assert len(program.starts) == 2
    assert is_gone(program.starts[0]["pid"])


def test_three_deaths_on_one_page_are_that_pages_fault(home):
    program, id = started(home, [{"die": True}])
    document = home.finished(id)
    assert (document["state"], document["pages"][0]["reason"]) == ("done", "model_rejected")
    assert "184.62" in document["pages"][0]["text"]
    assert len(program.starts) == 3


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_nothing_outlives_the_daemon(home, ending):
    home.separate()
    started(home, [{"text": "North", "hold": True}])
    home.wait(lambda: any(each["unchecked_text"] for each in home.api("status")["reading"]))
    children = psutil.Process(home.process.pid).children(recursive=True)
    assert len(children) >= 3
    getattr(home, ending)()
    wait_for(lambda: all(is_gone(child.pid) for child in children), 10)


def test_models_that_do_not_fit_together_take_turns_in_batches(home):
    program = Program(home, [BILL], ['{"title": "Water bill"}'])
    text = {key: program.settings[key] for key in ("server", "program", "weights")}
    home.configure(memory_budget="1400MiB", ocr=program.settings, describe=text).start().post("pause")
    ids = [home.upload(f"{kind}.scan", paper.scan(paper.BILL, kind)) for kind in ("PNG", "JPEG", "TIFF")]
    home.post("resume")
    assert {home.finished(id)["described_by"] for id in ids} == {"minicpm5-2b"}
    assert ["--mmproj" in start["arguments"] for start in program.starts] == [True, False]
    assert is_gone(program.starts[0]["pid"])


def test_a_server_that_outgrows_its_budget_is_restarted_between_pages(home):
    program = Program(home, [{"text": BILL, "grow": 450 * 2**20}])
    home.configure(memory_budget="400MiB", ocr=program.settings, profiles={"generic": {"context": 512}}).start()
    document = home.add("two.pdf", paper.scanned_pdf(paper.BILL, paper.BILL))
    assert [page["verdict"] for page in document["pages"]] == ["checked"] * 2
    assert len(program.starts) == 2


@pytest.mark.parametrize(
    ("server", "wanted"),
    [
        ("vllm", "serve {model} --host 127.0.0.1"),
        ("sglang", "serve --model-path {model}"),
        ("transformers", "serve {model} --host 127.0.0.1"),
        ("ninfer", "--vision"),
        ("ninfer", "--kv-capacity"),
    ],
)
def test_other_servers_are_started_in_their_own_way(home, server, wanted):
    program = Program(home, [BILL])
    home.configure(ocr=program.settings | {"server": server})
    assert outcomes(home.read({"bill.png": paper.scan(paper.BILL)})["bill.png"]) == ["accepted"]
    assert wanted.format(model=home.root / "model.gguf") in " ".join(program.starts[0]["arguments"])
    assert "--greedy" not in program.starts[0]["arguments"]


def test_the_planned_device_is_named_and_a_full_card_gives_way_to_the_cpu(home, monkeypatch):
    program = Program(home, "out of memory", [" ".join(paper.BILL)])
    home.set_variables(monkeypatch, STAND_IN_DEVICES="CUDA1: Small Card (4096 MiB, 4000 MiB free)")
    document = home.configure(ocr=program.settings).start().add("a.png", paper.scan(paper.BILL))
    first, second = (" ".join(start["arguments"]) for start in program.starts)
    assert ("--device CUDA1" in first, "--device none --no-mmproj-offload" in second) == (True, True)
    assert document["pages"][0]["verdict"] == "checked"
    assert "runs on the CPU" in home.api("status")["notes"][0]


def test_an_attached_server_with_another_model_is_warned_of(home, stand_in):
    server = stand_in(" ".join(paper.BILL))
    server.models = ["granite-docling-258M-Q8_0.gguf"]
    home.attach(server, model="glm-ocr").start().add("a.png", paper.scan(paper.BILL))
    assert 'model = "granite-docling"' in home.api("status")["notes"][0]


def test_a_models_own_code_runs_only_if_the_owner_allows_it(home):
    program, id = started(home, "has own code", server="vllm", model="paddleocr-vl")
    home.wait(lambda: "trust_remote_code = true" in home.waiting_for())
    home.stop()
    home.configure(ocr={"trust_remote_code": True}).start().finished(id)
    assert {"--trust-remote-code", "--no-enable-prefix-caching"} <= set(program.starts[-1]["arguments"])


def test_a_crash_while_loading_is_named_and_safer_flags_are_tried(home):
    program, id = started(home, "crashes when it repacks")
    home.finished(id)
    assert ["--no-repack" in each["arguments"] for each in program.starts] == [False, True]
    assert "SIGSEGV" in home.api("status")["notes"][0]


def test_a_server_that_computes_in_silence_is_waited_for(home):
    program, id = started(home, [{"text": BILL, "compute": 3}], first_token_seconds=1.5)
    assert (outcomes(home.finished(id)), len(program.starts)) == (["accepted"], 1)


def test_the_owner_restarts_and_unloads_the_server_and_no_attempt_is_spent(home):
    program, id = started(home, [{"text": "North", "hold": True}], [BILL])
    home.wait(lambda: any(each["unchecked_text"] for each in home.api("status")["reading"]))
    assert home.api("status")["servers"][0]["memory"] > 10**6
    home.post("servers/ocr/restart")
    assert outcomes(home.finished(id)) == ["accepted"]
    assert len(program.starts) == 2 and is_gone(program.starts[0]["pid"])
    (server,) = home.post("servers/ocr/unload")["servers"]
    assert (server["state"], server["memory"]) == ("stopped", None) and is_gone(program.starts[1]["pid"])
    home.api("servers/nothing/unload", "POST", 404)
