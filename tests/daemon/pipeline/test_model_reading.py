"""What is asked of the model after each kind of bad answer."""

import base64
import io
import math

import pytest
from PIL import Image
from support import paper
from support.stand_in import StandIn

from scanward.daemon.inference.process import free_port

BILL = "\n\n".join(paper.BILL)
INVENTED = BILL + "\n\nPlease transfer the outstanding balance to our partner in Zurich immediately."


def page_after(home, server, **keys):
    return home.attach(server, **keys).read({"bill.png": paper.scan(paper.BILL)})["bill.png"]["pages"][0]


def steps(page):
    return [(attempt["temperature"], attempt["outcome"]) for attempt in page["attempts"]]


def test_invention_is_retried_cold_with_the_same_image(home, stand_in):
    server = stand_in(INVENTED, BILL)
    page = page_after(home, server)
    assert steps(page) == [(0.2, "invented"), (0.0, "accepted")]
    first, second = server.requests
    assert (second["temperature"], second["top_k"]) == (0, 1)
    assert first["messages"] == second["messages"]
    assert "Northfield" not in str(first["messages"])
    assert page["verdict"] == "checked"


def test_a_loop_is_cancelled_and_retried_warmer_with_a_new_seed(home, stand_in):
    server = stand_in({"text": BILL, "forever": "\nTotal amount due 184.62"}, BILL)
    assert steps(page_after(home, server)) == [(0.2, "loop"), (0.5, "accepted")]
    assert server.cancelled.wait(10)
    assert server.requests[0]["seed"] != server.requests[1]["seed"]


def test_text_that_stays_invented_reaches_no_file_and_no_index(home, stand_in):
    server = stand_in(INVENTED)
    document = home.attach(server).start().add("bill.png", paper.scan(paper.BILL))
    page = document["pages"][0]
    assert (page["verdict"], page["reason"]) == ("quick", "model_rejected")
    assert "184.62" in page["text"]
    assert not home.search("Zurich")
    assert not [path for path in home.archive.rglob("*.*") if path.is_file() and b"Zurich" in path.read_bytes()]
    assert 3 <= len(server.requests) <= 8
    asked = [(str(request["messages"]), request["temperature"]) for request in server.requests]
    assert len(set(asked)) == len(asked)


def test_the_fallback_model_takes_its_pages_in_one_batch(home, stand_in):
    server = stand_in(lambda request: BILL if request["model"] == "second" else "I'm sorry, I cannot read this.")
    home.attach(server, served_name="first", fallback={"served_name": "second"}, ladder={"strips": 0}).start()
    document = home.add("two.pdf", paper.scanned_pdf(paper.BILL, paper.BILL))
    assert [page["verdict"] for page in document["pages"]] == ["checked"] * 2
    assert [request["model"] for request in server.requests] == ["first"] * 4 + ["second"] * 2


@pytest.mark.parametrize("fault", [{"status": 503, "body": {}}, {"text": "North", "break_off": True}])
def test_a_transport_failure_spends_no_attempt(home, stand_in, fault):
    assert steps(page_after(home, stand_in(fault, BILL))) == [(0.2, "accepted")]


def test_a_server_that_sleeps_is_waited_for(home):
    port = free_port()
    home.configure(ocr={"server": "openai", "model": "generic", "url": f"http://127.0.0.1:{port}/v1"}).start()
    id = home.upload("bill.png", paper.scan(paper.BILL))
    document = home.when(id, lambda each: each["files"]["pdf"] and each["waiting_for"])
    assert document["state"] == "reading"
    assert "does not answer" in document["waiting_for"]
    server = StandIn([BILL], port)
    try:
        assert steps(home.finished(id)["pages"][0]) == [(0.2, "accepted")]
    finally:
        server.close()


def test_read_prints_the_quick_reading_if_the_server_stays_away(home):
    home.configure(ocr={"server": "openai", "model": "generic", "url": f"http://127.0.0.1:{free_port()}/v1"})
    (home.root / "bill.png").write_bytes(paper.scan(paper.BILL))
    result = home.run("read", "bill.png", status=1)
    assert "184.62" in result.stdout
    assert "does not answer" in result.stderr


def test_blank_digital_and_undoubted_pages_never_reach_the_model(home, stand_in):
    server = stand_in(BILL)
    files = {"blank.png": paper.scan([]), "digital.pdf": paper.digital(paper.BILL), "clean.png": paper.scan(paper.BILL)}
    pages = [document["pages"][0] for document in home.attach(server, when="doubtful").read(files).values()]
    assert [page["reason"] or page["verdict"] for page in pages] == ["blank", "digital", "not_doubtful"]
    assert not server.requests


def test_of_a_page_with_one_doubt_only_that_line_is_shown(home, stand_in):
    picture = paper.image([*paper.LETTER, *paper.BILL[:2]], size=(420, 220))
    picture.paste(paper.image(["Щедрый жюри объявил итоги"], size=(420, 50), font="cyrillic"), (0, 340))
    server = stand_in("Щедрый жюри объявил итоги")
    [page] = home.attach(server, when="doubtful").read({"a.png": paper.encoded(picture)})["a.png"]["pages"]
    [attempt] = page["attempts"]
    assert (attempt["outcome"], attempt["region"][1] > 0.7, page["reason"]) == ("accepted", True, "partly_checked")
    assert "Щедрый жюри" in page["text"]
    assert "garden wall" in page["text"]


def test_every_slot_of_a_server_is_used(home, stand_in):
    server = stand_in({"text": BILL, "hold": True}, slots=3)
    id = home.attach(server).start().upload("five.pdf", paper.scanned_pdf(*[paper.BILL] * 5))
    home.wait(lambda: len(home.api("status")["reading"]) == 5 and len(server.requests) == 3)
    server.released.set()
    assert {page["verdict"] for page in home.finished(id)["pages"]} == {"checked"}


def test_a_key_comes_from_a_file_and_stays_out_of_the_log(home, stand_in):
    (home.root / "key").write_text("sesame-4471\n")
    server = stand_in({"status": 401, "body": {"error": {"message": "bad key sesame-4471"}}}, BILL)
    home.attach(server, api_key_file="key").start().add("bill.png", paper.scan(paper.BILL))
    assert server.headers[0]["Authorization"] == "Bearer sesame-4471"
    assert "401" in home.log.read_text()
    assert "sesame" not in home.log.read_text()


def test_models_are_compared_on_the_owners_scans(home, stand_in):
    server = stand_in(lambda request: BILL if "Text Recognition" in str(request) else "Nothing like it")
    (home.root / "bill.png").write_bytes(paper.scan(paper.BILL))
    good, bad = home.attach(server).json("models", "compare", "bill.png", "--model=glm-ocr", "--model=generic")[
        "models"
    ]
    assert (good["agreement"], good["retries"], good["rejected_pages"]) == (1, 0, 0)
    assert (bad["agreement"], bad["rejected_pages"]) == (0, 1)
    assert bad["retries"] > 0


def test_the_lines_that_a_good_answer_left_out_are_asked_for_again(home, stand_in):
    server = stand_in("\n\n".join(paper.BILL[:1] + paper.BILL[2:]), paper.BILL[1])
    page = page_after(home, server)
    assert (page["verdict"], steps(page)) == ("checked", [(0.2, "accepted")] * 2)
    assert page["text"].split() == BILL.split()


@pytest.mark.parametrize("delta", [{"reasoning_content": "Hmm. " * 50}, {"content": ""}])
def test_a_stream_that_goes_on_without_text_does_not_hold_the_page(home, stand_in, delta):
    page = page_after(home, stand_in({"deltas_forever": delta}, BILL), first_token_seconds=2)
    assert page["verdict"] == "checked"


@pytest.mark.parametrize("kind", ["ollama", "llama.cpp", "vllm"])
def test_image_and_answer_fit_the_context_that_the_server_really_has(home, stand_in, kind):
    def strictly(body):
        url = body["messages"][-1]["content"][0]["image_url"]["url"]
        width, height = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size
        fits = math.ceil(width / 28) * math.ceil(height / 28) + body["max_tokens"] < 4096
        return BILL if fits and body["max_tokens"] > len(BILL) else {"status": 400, "body": {}}

    server = stand_in(strictly)
    server.context = 4096
    home.attach(server).configure(ocr={"server": kind}, profiles={"generic": {"line_height": 400, "long_edge": 4000}})
    assert steps(home.start().add("bill.png", paper.scan(paper.BILL))["pages"][0]) == [(0.2, "accepted")]
    assert "only 4096 tokens" in home.api("status")["notes"][0]


@pytest.mark.parametrize(
    "reply",
    [{"text": BILL, "forever": f"\n```markdown\n{BILL}\n```"}, {"text": BILL, "forever": "\n```"}, f"{BILL}\n{BILL}"],
)
def test_a_good_first_pass_is_kept_though_the_answer_goes_on(home, stand_in, reply):
    page = page_after(home, stand_in(reply))
    assert (page["verdict"], steps(page)) == ("checked", [(0.2, "accepted")])
    assert page["text"].split() == BILL.split()


def test_models_are_scored_against_what_the_owner_corrected(home, stand_in):
    assert "Review some pages" in home.run("models", "compare", status=2).stderr
    id = home.start().add("bill.png", paper.encoded(paper.smudged_bill(paper.CLOSE_CALL)))["id"]
    home.add("untouched.png", paper.scan(paper.LETTER))
    home.api(f"documents/{id}/pages/1/text", "PUT", text=f"{BILL}\n\nPaid 7")
    [row] = home.attach(stand_in(BILL)).json("models", "compare")["models"]
    assert (row["pages"], row["numbers_missed"]) == (1, 1)
    assert 90 < row["word_f1"] < 100


def test_the_line_of_an_unsure_field_goes_to_the_model_too(home, stand_in):
    server = stand_in("About 184.62")
    lines = [*paper.BILL[:3], "About 184.62", "About 148.62", *paper.LETTER[:2]]
    document = home.attach(server, when="doubtful").read({"a.png": paper.scan(lines, size=(420, 220))})["a.png"]
    assert "total" in document["to_check"]
    assert document["pages"][0]["attempts"][0]["region"]


def attempts_on_a_bill(home, server, **keys):
    page = home.attach(server, **keys).read({"bill.png": paper.scan(paper.BILL)})["bill.png"]["pages"][0]
    return [(each["temperature"], each["outcome"]) for each in page["attempts"]]


def test_the_first_attempt_follows_the_models_maker(home, stand_in):
    server = stand_in("", "\n".join(paper.BILL))
    assert attempts_on_a_bill(home, server, model="glm-ocr")[:2] == [(0, "empty"), (0.5, "accepted")]
    assert server.requests[0]["top_k"] == 1


def test_bytes_that_are_no_text_cut_an_answer_off_and_are_not_asked_for_again(home, stand_in):
    garbled = {"text": "\n".join(paper.BILL[:2]), "error": "Failed to parse input at pos 0: Northfield"}
    server = stand_in(garbled, "\n".join(paper.BILL[2:]))
    assert attempts_on_a_bill(home, server)[0] == (0.2, "cut_off")
    assert server.requests[0]["messages"] != server.requests[1]["messages"]


def test_an_answer_that_comes_as_reasoning_is_the_answer(home, stand_in):
    server = stand_in({"deltas": [{"reasoning_content": f"{line}\n"} for line in paper.BILL]})
    assert attempts_on_a_bill(home, server) == [(0.2, "accepted")]


def test_a_model_that_proves_slow_is_kept_for_what_is_unsure_from_then_on(home, stand_in, monkeypatch):
    monkeypatch.setattr("scanward.daemon.pipeline.pace._CHEAP_PAGE", 0.1)
    monkeypatch.setattr("scanward.daemon.pipeline.pace._HOPELESS_PAGE", 0.1)
    server = stand_in({"text": "\n".join(paper.LETTER), "compute": 0.3})
    verdicts = [
        home.attach(server, when=when).read({"a.png": paper.scan(paper.LETTER)})["a.png"]["pages"][0]["verdict"]
        for when in ("auto", "auto", "always")
    ]
    assert verdicts == ["checked", "quick", "checked"]
