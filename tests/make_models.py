# /// script
# requires-python = ">=3.11"
# dependencies = ["gguf", "huggingface-hub", "ml-dtypes", "numpy", "safetensors"]
# ///
"""Convert small real models from their publishers' safetensors to Q8_0 GGUF, for the tests and benchmarks.

Usage: uv run tests/make_models.py FOLDER [NAME...]
"""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (registers bfloat16)
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

MODELS = {
    "granite-docling": ("ibm-granite/granite-docling-258M", "granite-docling"),
    "smolvlm": ("HuggingFaceTB/SmolVLM-256M-Instruct", "smollm"),
}
TEXT_KEYS = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
    "vocab_size": "vocab_size",
}
VISION_KEYS = {
    "image_size": "image_size",
    "patch_size": "patch_size",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "block_count": "num_hidden_layers",
    "attention.head_count": "num_attention_heads",
}
SIGLIP_DEFAULTS = {"intermediate_size": 3072, "num_hidden_layers": 12, "layer_norm_eps": 1e-6}


@contextmanager
def gguf_file(path, architecture, tensors, names):
    writer = gguf.GGUFWriter(path.with_suffix(".part"), architecture)
    yield writer
    for name, tensor in tensors.items():
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim == 2 and "position_embedding" not in name else "F32"]
        data = gguf.quants.quantize(tensor.astype("float32"), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    path.with_suffix(".part").rename(path)


def write_text_model(path, folder, config, tensors, pre_tokenizer):
    head = config["hidden_size"] // config["num_attention_heads"]
    for name in [name for name in tensors if name.endswith(("q_proj.weight", "k_proj.weight"))]:
        # llama.cpp rotates neighbouring rows of a head, where Transformers rotates its two halves.
        rows = [
            start + half + row
            for start in range(0, len(tensors[name]), head)
            for row in range(head // 2)
            for half in (0, head // 2)
        ]
        tensors[name] = tensors[name][rows]
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {id: (text, "NORMAL") for text, id in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"], "CONTROL" if added["special"] else "USER_DEFINED"
    texts, kinds = zip(*(tokens.get(id, (f"[PAD{id}]", "UNUSED")) for id in range(config["vocab_size"])), strict=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with gguf_file(path, "llama", tensors, names) as writer:
        for key, source in TEXT_KEYS.items():
            writer.add_uint32(f"llama.{key}", config[source])
        writer.add_rope_dimension_count(head)
        writer.add_rope_freq_base(float(config["rope_theta"]))
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(pre_tokenizer)
        writer.add_token_list(list(texts))
        writer.add_token_types([gguf.TokenType[kind] for kind in kinds])
        gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def write_projector(path, folder, config, tensors):
    vision = SIGLIP_DEFAULTS | config["vision_config"]
    preparation = json.loads((folder / "preprocessor_config.json").read_bytes())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    with gguf_file(path, "clip", tensors, names) as writer:
        for key, source in VISION_KEYS.items():
            writer.add_uint32(f"clip.vision.{key}", vision[source])
        writer.add_type(gguf.GGUFType.MMPROJ)
        writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
        writer.add_clip_has_vision_encoder(True)
        writer.add_vision_use_gelu(True)
        writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
        writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
        writer.add_vision_projector_scale_factor(config["scale_factor"])
        writer.add_vision_preproc_image_size(preparation["size"]["longest_edge"])
        writer.add_vision_image_mean(preparation["image_mean"])
        writer.add_vision_image_std(preparation["image_std"])


def convert(name, target):
    repo, pre_tokenizer = MODELS[name]
    folder = Path(snapshot_download(repo, allow_patterns=["*.json", "*.jinja", "*.txt", "model.safetensors"]))
    config, tensors = json.loads((folder / "config.json").read_bytes()), load_file(folder / "model.safetensors")
    seeing = {key: tensors.pop(key) for key in list(tensors) if ".vision_model." in key or ".connector." in key}
    write_projector(target.with_name(f"mmproj-{target.name}"), folder, config, seeing)
    tensors = {key.replace("text_model.", ""): tensor for key, tensor in tensors.items()}
    write_text_model(target, folder, config["text_config"], tensors, pre_tokenizer)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for model in sys.argv[2:] or MODELS:
        if not (file := out / f"{model}-Q8_0.gguf").exists():
            convert(model, file)
