"""Each dialect against a strict stand-in, written from what its makers document."""

import aiohttp
import pytest

from scanward.daemon.config.profiles import Profile, all_profiles
from scanward.daemon.config.settings import Server
from scanward.daemon.inference.client import Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import RequestRefused, ServerFault, Unavailable

PORTABLE = {"model", "messages", "stream", "temperature", "top_p", "seed", "max_tokens"}
SAMPLERS = {"top_k", "min_p", "presence_penalty", "chat_template_kwargs"}
LLAMA = SAMPLERS | {"repeat_penalty", "response_format", "cache_prompt", "return_progress"}
PYTHON = SAMPLERS | {"repetition_penalty", "response_format", "skip_special_tokens"}
UNDERSTOOD = {
    "llama.cpp": LLAMA,
    "docker-model-runner": LLAMA,
    "vllm": PYTHON | {"vllm_xargs"},
    "sglang": PYTHON,
    "ninfer": SAMPLERS,
    "transformers": set(),
    "ollama": {"presence_penalty", "response_format", "reasoning_effort"},
    "openai": {"presence_penalty", "response_format"},
}
PROFILES = {name: Profile(**row) for name, row in all_profiles({}).items()}
PAGE = Request("Read", 0.2, 1, 100, b"jpeg")


def strict(kind):
    def answer(body):
        unknown = set(body) - PORTABLE - UNDERSTOOD[kind]
        has_preset_penalty = kind == "ninfer" and (body.get("presence_penalty") != 0 or body.get("top_k", 0) > 20)
        lacks_ban = kind == "vllm" and "<|grounding|>" in str(body) and "vllm_xargs" not in body
        if unknown or has_preset_penalty or lacks_ban or not PORTABLE - {"top_p"} <= set(body):
            return {"status": 422, "body": {"detail": f"unexpected: {unknown}"}}
        return "read" if body["model"] == "ocr" else {"status": 404, "body": {"error": {"code": "model_not_found"}}}

    return answer


async def ask(stand_in, kind="llama.cpp", profile="generic", request=PAGE, **keys):
    async with aiohttp.ClientSession() as session:
        server = ModelServer(Server(server=kind, url=stand_in.url, **keys), PROFILES[profile], session, lambda: None)
        return (await server.ask(request, lambda _: False)).text


@pytest.mark.parametrize("kind", UNDERSTOOD)
async def test_every_profile_is_asked_in_words_that_the_server_knows(stand_in, kind):
    server, keys = stand_in(strict(kind)), {"served_name": "ocr"} if kind == "transformers" else {}
    for name, profile in PROFILES.items():
        request = (
            Request(profile.prompt, 0, 1, 100, b"jpeg") if profile.sees else Request("?", 0, 1, 9, schema={"a": 1})
        )
        assert await ask(server, kind, name, request, **keys) == "read"


async def test_the_profile_orders_prompt_and_image_and_turns_thinking_off(stand_in):
    server = stand_in("read")
    for profile in ("glm-ocr", "xiaomi-ocr-0"):
        await ask(server, profile=profile)
    orders = [[part["type"] for part in body["messages"][-1]["content"]] for body in server.requests]
    assert orders == [["image_url", "text"], ["text", "image_url"]]
    assert server.requests[1]["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("kind", "status", "body", "fault"),
    [
        ("llama.cpp", 500, {"error": {"message": "image input is not supported"}}, RequestRefused),
        ("llama.cpp", 400, {"error": {"type": "exceed_context_size_error"}}, RequestRefused),
        ("llama.cpp", 500, {"error": {"message": "Context size has been exceeded."}}, ServerFault),
        ("llama.cpp", 503, {"error": {"message": "Loading model"}}, Unavailable),
        ("llama.cpp", 502, "Bad Gateway", ServerFault),
        ("sglang", 503, {"object": "error", "message": "The request queue is full."}, Unavailable),
        ("ninfer", 429, {"error": {"code": "server_overloaded"}}, Unavailable),
        ("ninfer", 400, {"error": {"code": "invalid_media"}}, RequestRefused),
        ("docker-model-runner", 500, "unable to load runner", Unavailable),
        ("docker-model-runner", 400, "request too large", RequestRefused),
        ("ollama", 404, {"error": {"message": "model 'x' not found"}}, Unavailable),
        ("transformers", 422, {"detail": "A" * 100_000}, RequestRefused),
    ],
)
async def test_an_error_is_blamed_on_the_right_party(stand_in, kind, status, body, fault):
    with pytest.raises(fault) as raised:
        await ask(stand_in({"status": status, "body": body}), kind)
    assert raised.type is fault
    assert len(str(raised.value)) < 400


async def test_a_server_that_counts_max_tokens_against_its_context_is_asked_without_them(stand_in):
    server = stand_in({"status": 400, "body": {"error": {"message": "maximum context length is 4096"}}}, "read")
    assert await ask(server, "vllm") == "read"
    assert "max_tokens" not in server.requests[1]


async def test_among_several_models_the_profiles_own_is_found_or_the_owner_is_asked(stand_in):
    server = stand_in("read", models=("llama3", "hf.co/ggml-org/GLM-OCR-GGUF"))
    await ask(server, "ollama", "glm-ocr")
    assert server.requests[0]["model"] == "hf.co/ggml-org/GLM-OCR-GGUF"
    with pytest.raises(Unavailable, match="served_name"):
        await ask(server, "ollama")


async def test_content_may_come_as_a_list_of_parts(stand_in):
    deltas = [{"content": [{"type": "text", "text": "re"}]}, {"content": None}, {"content": [{"text": "ad"}, 7]}]
    assert await ask(stand_in({"deltas": deltas})) == "read"


async def test_only_the_start_of_an_error_is_read(stand_in):
    with pytest.raises(RequestRefused, match="answered 400: xxx"):
        await ask(stand_in({"endless_error": True}))
