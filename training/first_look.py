"""Makes the recogniser of the first look from PP-OCRv6's, and reports how often they agree on unseen senders.

Usage: first_look.py CORPUS CACHE SCANS [--made COUNT]

Its large products are in 8 bits. Chinese and Japanese characters become one class, which sends a line to the whole
recogniser.
"""

from collections import Counter
from random import Random

import numpy as np
import onnx
import onnxruntime
from corpus import parser_with_folders, real_examples
from first_look_parts.lines import made_pieces, real_pieces
from first_look_parts.quantize import quantize
from onnx import helper, numpy_helper
from onnx.utils import Extractor
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import ANOTHER_SCRIPT, FIRST_LOOK, alphabet, path_of

_PIECES_A_RECEIPT = 2
_PIECES_A_BILL = 6
_MOST_MADE_PIECES_REPORTED = 200
_FIRST_OF_CJK = "\u2e80"
_FRAMES_AT_ONCE = 1000


def first_look(images: Pixels) -> onnx.ModelProto:
    model = onnx.load(path_of("rec"))
    product, addition = model.graph.node[-4:-2]
    weights = {each.name: each for each in model.graph.initializer}
    matrix, bias = (weights[node.input[1]] for node in (product, addition))
    layer = np.vstack([numpy_helper.to_array(matrix), numpy_helper.to_array(bias)])
    body = onnxruntime.InferenceSession(Extractor(model).extract_model(["x"], product.input[:1]).SerializeToString())
    frames = np.concatenate([body.run(None, {"x": image[None]})[0][0] for image in images])
    kept = [at for at, char in enumerate(alphabet()) if char < _FIRST_OF_CJK]
    layer = np.column_stack([layer[:, kept], class_for_the_rest(frames, layer, kept)])
    matrix.CopyFrom(numpy_helper.from_array(layer[:-1], matrix.name))
    bias.CopyFrom(numpy_helper.from_array(layer[-1], bias.name))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    helper.set_model_props(model, {"alphabet": "".join(alphabet()[at] for at in kept)})
    quantize(model)
    return model


def class_for_the_rest(frames: Pixels, layer: Pixels, kept: list[int]) -> Pixels:
    """One more column for the last layer, which takes the probability of all that are not kept."""
    rows = np.hstack([frames, np.ones((len(frames), 1), np.float32)])
    against = logsumexp(rows @ layer[:, kept], axis=1)
    parts = np.array_split(rows, len(rows) // _FRAMES_AT_ONCE + 1)
    shares = 1 - np.exp(against - np.concatenate([logsumexp(part @ layer, axis=1) for part in parts]))

    def loss(column: Pixels) -> tuple[float, Pixels]:
        odds = rows @ column - against
        return (np.logaddexp(0, odds) - shares * odds).sum() + column @ column, rows.T @ (
            expit(odds) - shares
        ) + 2 * column

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)


def as_input(pieces: list[Pixels]) -> Pixels:
    return np.stack(pieces).transpose(0, 3, 1, 2)[:, ::-1].astype(np.float32) / 127.5 - 1


def report(name: str, images: Pixels) -> None:
    """How many of the whole recogniser's sure characters are read alike, and how many lines are handed on to it."""
    whole, small = (onnxruntime.InferenceSession(path) for path in (path_of("rec"), FIRST_LOOK))
    classes = np.array([*(at for at, char in enumerate(alphabet()) if char < _FIRST_OF_CJK), -1])
    counts = Counter[str]()
    for image in images:
        theirs, ours = (each.run(None, {"x": image[None]})[0][0] for each in (whole, small))
        best, read = theirs.argmax(axis=1), classes[ours.argmax(axis=1)]
        is_sure, is_kept = (best != 0) & (theirs.max(axis=1) > 0.9), np.isin(best, classes)
        group = (
            "lines without them" if is_kept.all() else "lines with other characters" if any(is_sure & ~is_kept) else ""
        )
        counts.update({group: 1, f"{group}, handed on": int(ours[:, -1].max() >= ANOTHER_SCRIPT)} if group else {})
        is_alike = np.any([best == np.roll(read, shift) for shift in (-1, 0, 1)], axis=0)
        counts.update(characters=int((is_sure & is_kept).sum()), alike=int((is_sure & is_kept & is_alike).sum()))
    print(f"{name}: {dict(counts)}")


def main() -> None:
    parser = parser_with_folders(__doc__)
    parser.add_argument("--made", type=int, default=700)
    options = parser.parse_args()
    chance = Random(1)
    receipts = real_examples(options.corpus / "receipts", options.cache)
    bills = real_examples(options.corpus / "mail", options.cache, options.scans)
    pieces = real_pieces([each for each in receipts if each.fold], _PIECES_A_RECEIPT, chance)
    pieces += real_pieces([each for each in bills if each.fold], _PIECES_A_BILL, chance)
    onnx.save(first_look(as_input(pieces + made_pieces(options.made, chance))), FIRST_LOOK)
    report("unseen senders", as_input(real_pieces([each for each in receipts + bills if not each.fold], 3, chance)))
    report("made lines", as_input(made_pieces(min(options.made, _MOST_MADE_PIECES_REPORTED), chance)))


if __name__ == "__main__":
    main()
