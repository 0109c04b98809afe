"""The memory plan."""

import gguf
import pytest

from scanward.daemon.config.settings import Config
from scanward.daemon.inference import memory
from scanward.daemon.inference.gguf_facts import facts_of
from scanward.daemon.inference.memory import MIB, Facts
from scanward.daemon.model.errors import Unavailable

PROFILE = Config().profile("glm-ocr")
GLM_OCR = Facts(weights=(950 + 484) * 10**6, kv_bytes_a_token=64 * 1024, trained_context=131072)


def test_the_cache_is_worked_out_from_gguf_metadata(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
    writer.add_block_count(42)
    writer.add_head_count(16)
    writer.add_head_count_kv(2)
    writer.add_embedding_length(2048)
    writer.add_context_length(131072)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    assert facts_of([tmp_path / "model.gguf"], PROFILE).kv_bytes_a_token == 42 * 1024


def test_slots_give_way_before_context():
    plans = [memory.plan(GLM_OCR, PROFILE, 4, size * MIB, None) for size in (8000, 3500, 2300)]
    assert [(plan.slots, plan.context) for plan in plans] == [(4, 8192), (2, 8192), (1, 4096)]
    with pytest.raises(Unavailable, match=r'`memory_budget` is 1000 MiB.*model = "granite-docling"'):
        memory.plan(GLM_OCR, PROFILE, None, 1000 * MIB, None)


@pytest.mark.parametrize(("free", "device"), [(3700, "GeForce GTX 1650"), (900, None)])
def test_the_default_model_goes_to_a_4_gb_card(free, device):
    listing = f"  BLAS: OpenBLAS (0 MiB, 0 MiB free)\n  CUDA0: GeForce GTX 1650 (4096 MiB, {free} MiB free)"
    assert memory.plan(GLM_OCR, PROFILE, None, 8000 * MIB, memory.best_card(memory.cards_in(listing))).gpu == device


def test_the_default_budget_respects_a_cgroup(tmp_path):
    (tmp_path / "system.slice/scanward.service").mkdir(parents=True)
    (tmp_path / "system.slice/scanward.service/memory.max").write_text("max\n")
    (tmp_path / "system.slice/memory.max").write_text(f"{1000 * MIB}\n")
    (tmp_path / "own").write_text("0::/system.slice/scanward.service\n")
    assert memory.default_budget(tmp_path, tmp_path / "own") == 600 * MIB


@pytest.mark.parametrize(
    "integrated",
    [
        "Intel(R) UHD Graphics 770",
        "AMD Ryzen 9 7950X 16-Core Processor (RADV RAPHAEL_MENDOCINO)",
        "Intel(R) Xe Graphics (TGL GT2)",
        "Intel(R) Arc(tm) Graphics (MTL)",
        "AMD Radeon 780M (RADV PHOENIX)",
        "AMD Radeon RX Vega 11 Graphics",
        "V3D 7.1.7.0",
    ],
)
@pytest.mark.parametrize(
    "card", ["NVIDIA GeForce RTX 4060", "AMD Radeon RX 6600 (RADV NAVI23)", "Intel(R) Arc(tm) A380"]
)
def test_a_card_of_its_own_beats_an_integrated_one(integrated, card):
    listing = f"Vulkan0: {integrated} (24000 MiB, 21000 MiB free)\nVulkan1: {card} (8188 MiB, 7900 MiB free)"
    assert memory.best_card(memory.cards_in(listing)).device == "Vulkan1"
