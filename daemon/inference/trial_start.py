"""Trying a llama-server with a model of a few kilobytes. `--version` passes without loading the code that computes."""

import asyncio
import re
import shutil
import subprocess
from pathlib import Path

import aiohttp
import gguf
import numpy as np

from scanward.daemon.config.dialects import DEFAULT, DIALECTS
from scanward.daemon.config.settings import Server
from scanward.daemon.inference import programs
from scanward.daemon.inference.client import Client
from scanward.daemon.inference.process import ServerProcess, crash_of, ending_of, free_port

_SECONDS_TO_START, _PROBE_SECONDS = 120, 0.1
_WIDTH, _CONTEXT = 64, 256
_PACKAGES = {"libgomp": "libgomp1", "libvulkan": "libvulkan1", "libssl": "libssl3", "libcurl": "libcurl4"}


def why_it_does_not_run(program: Path, scratch: Path, *, must_see_a_card: bool) -> str | None:
    """What keeps a program from loading a model, and what to do about it; or None."""
    _write_model(model := scratch / "trial.gguf")
    try:
        failure = asyncio.run(_failure(program, model))
    except OSError as error:
        failure = f"{error.strerror}."
    if not failure and must_see_a_card and not programs.cards_seen_by(str(program), Server()):
        failure = "it finds no graphics card."
    return failure and f"{failure} {_advice(f'{failure} {_unmet_needs(program)}')}".strip()


async def _failure(program: Path, model: Path) -> str | None:
    """One that crashes is tried with the safer flags that the daemon would then use."""
    dialect, flags = DIALECTS[DEFAULT], list[str]()
    for safer in ((), *dialect.safer_flags):
        port, flags = free_port(), [*flags, *safer]
        launch = [part.format(model=model, port=port, total_context=_CONTEXT, slots=1) for part in dialect.launch]
        process = await ServerProcess.start(
            [str(program), *launch, *flags], programs.environment_of(Server()), lambda _: None
        )
        try:
            status = await asyncio.wait_for(_exit_status(process, port), _SECONDS_TO_START)
        except TimeoutError:
            return "it did not load a model in time."
        finally:
            await process.stop()
        if not (status and crash_of(status)):
            break
    return f"it {ending_of(status)}: {' / '.join(process.last_lines)}." if status else None


async def _exit_status(process: ServerProcess, port: int) -> int | None:
    """None once it has loaded the model."""
    async with aiohttp.ClientSession() as session:
        client = Client(session, f"http://127.0.0.1:{port}/v1", DIALECTS[DEFAULT])
        while process.exit_status is None and not await client.is_healthy():
            await asyncio.sleep(_PROBE_SECONDS)
    return process.exit_status


def _unmet_needs(program: Path) -> str:
    """A release build passes over a library that it cannot load in silence, so the loader is asked."""
    if not (ldd := shutil.which("ldd")):
        return ""
    files = [program, *program.parent.glob("libggml*.so")]
    listing = subprocess.run([ldd, *files], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace").stdout
    return " ".join(line for line in listing.splitlines() if "not found" in line)


def _advice(complaints: str) -> str:
    if needed := re.findall(r"GLIBC(?:XX)?_[\d.]+", complaints):
        return f"It needs a newer system than this ({needed[0]}). Upgrade it, or compile llama.cpp here."
    missing = dict.fromkeys(
        re.findall(r"(lib[\w+-]+)\.so[\d.]*(?: => not found|: cannot open|: not found)", complaints)
    )
    return f"Install {' and '.join(_PACKAGES.get(name, name) for name in missing)}." if missing else ""


def _write_model(path: Path) -> None:
    """One layer of a Llama that knows only bytes."""
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(_CONTEXT)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types(kinds)
    matrices = [f"attn_{part}" for part in ("q", "k", "v", "output")] + [
        f"ffn_{part}" for part in ("gate", "up", "down")
    ]
    shapes: dict[str, tuple[int, ...]] = {"token_embd": (len(tokens), _WIDTH), "output_norm": (_WIDTH,)}
    shapes |= {f"blk.0.{name}": (_WIDTH,) for name in ("attn_norm", "ffn_norm")}
    shapes |= {f"blk.0.{name}": (_WIDTH, _WIDTH) for name in matrices}
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", np.full(shape, 0.01, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
