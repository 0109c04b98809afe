"""Distils the table of token embeddings from a multilingual sentence encoder.

Usage: meaning.py CACHE [--tokens COUNT]

It downloads the encoder. CACHE keeps what has been encoded, so that a second run
takes seconds. The method is model2vec's: a token's row is what the encoder gives for that token alone.
"""

import argparse
import json
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from transformers import AutoModel, AutoTokenizer

from scanward.daemon.basics.text import fold
from scanward.daemon.basics.token_table import DIMENSIONS, ROWS, SPLITTER

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FIELDS = Path(__file__).parent.parent / "daemon" / "fields"
WORD_START = "▁"

_BATCH = 512
# A token that is this likely counts half, and commoner ones less. This keeps "the" from outweighing "invoice".
_HALF_WEIGHT = 5e-4
# The log probability of a whole word that is added. It is rare, and still likelier than any two pieces of it.
_ADDED_WORD_SCORE = -11.0
_WORD = re.compile(r"[^\W\d_]{3,}")
_LATIN = re.compile(f"{WORD_START}?[a-z]+|{WORD_START}")

Ids = tuple[int, ...]


def folded_tokens(vocabulary: list[tuple[str, float]], count: int) -> dict[str, tuple[float, Ids]]:
    """Give the commonest tokens of the Latin script, without case and accents.

    Each has the log probability of all its spellings together, and the id of the commonest one.
    """
    spellings = defaultdict(list)
    for id, (token, score) in enumerate(vocabulary):
        start = WORD_START if token.startswith(WORD_START) else ""
        folded = start + fold(token.removeprefix(WORD_START))
        if _LATIN.fullmatch(folded):
            spellings[folded].append((score, id))
    tokens = {}
    for token, members in spellings.items():
        score = math.log(sum(math.exp(score) for score, _ in members))
        _, commonest = max(members)
        tokens[token] = (score, (commonest,))
    # A single letter is always kept, so that every word can be spelt.
    ranked = sorted(tokens, key=lambda token: (len(token.removeprefix(WORD_START)) > 1, -tokens[token][0]))
    return {token: tokens[token] for token in ranked[:count]}


def words_of_papers() -> list[str]:
    """List the words of Scanward's data files. Each gets a row of its own, since pieces of a word blur its meaning."""
    files = [FIELDS / "sorts.tsv", FIELDS / "concepts.toml", *sorted(FIELDS.glob("languages/*.toml"))]
    return sorted({word for file in files for word in _WORD.findall(file.read_text(encoding="utf-8"))})


def encode(texts: list[Ids], ends: Ids, cache: Path) -> NDArray[np.float32]:
    """Give the encoder's output for each text, which stands between the two `ends`."""
    known: dict[str, NDArray[np.float32]] = {}
    if cache.exists():
        with np.load(cache) as arrays:
            known = dict(zip(arrays["texts"].tolist(), arrays["rows"], strict=True))
    by_length = defaultdict(list)
    new_texts = {text for text in texts if str(text) not in known}
    for text in sorted(new_texts):
        by_length[len(text)].append(text)
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    for members in by_length.values():
        for first in range(0, len(members), _BATCH):
            batch = members[first : first + _BATCH]
            with torch.inference_mode():
                states = encoder(torch.tensor([[ends[0], *text, ends[1]] for text in batch])).last_hidden_state
            known.update(zip(map(str, batch), states.mean(dim=1).numpy(), strict=True))
    np.savez(cache, texts=list(known), rows=np.array(list(known.values())))
    return np.array([known[str(text)] for text in texts])


def reduced(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Take the mean off some rows, and keep their main directions."""
    centred = rows - rows.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    return centred @ directions[:, ::-1][:, :DIMENSIONS]


def splitter_of(scores: dict[str, float]) -> bytes:
    """Make the SentencePiece model that cuts a word into tokens. A token's id is its row."""
    model = ModelProto()
    for token, score in scores.items():
        model.pieces.add(piece=token, score=score)
    # The format needs this one. Every letter is a token, so it never comes up.
    model.pieces.add(piece="<unk>", type=ModelProto.SentencePiece.UNKNOWN)
    return model.SerializeToString()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--tokens", type=int, default=84_000)
    options = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    tokens = folded_tokens(json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"], options.tokens)
    for word in words_of_papers():
        token = WORD_START + fold(word)
        if _LATIN.fullmatch(token) and token not in tokens:
            tokens[token] = (_ADDED_WORD_SCORE, tuple(tokenizer.encode(word, add_special_tokens=False)))
    ends = (tokenizer.cls_token_id, tokenizer.sep_token_id)
    rows = reduced(encode([ids for _, ids in tokens.values()], ends, options.cache / "encoded.npz"))
    scores = np.array([score for score, _ in tokens.values()])
    rows *= (_HALF_WEIGHT / (_HALF_WEIGHT + np.exp(scores)))[:, None]
    scales = np.abs(rows).max(axis=1) / np.iinfo(np.int8).max
    small = np.round(rows / scales[:, None]).astype(np.int8)
    # The last row is that of the unknown token.
    ROWS.write_bytes(small.tobytes() + bytes(DIMENSIONS) + np.append(scales, 0).astype(np.float32).tobytes())
    SPLITTER.write_bytes(splitter_of({token: score for token, (score, _) in tokens.items()}))


if __name__ == "__main__":
    main()
