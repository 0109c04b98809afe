"""Time and word F1 beside OCRmyPDF, pymupdf4llm, and one plain request a page to the same llama-server."""

import argparse
import base64
import io
import json
import subprocess
import sys
import time
import timeit
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pymupdf
from corpus import pages_in, word_f1
from installation import scratch_installation, until
from post_scans import scans_of
from steps import print_steps

from scanward.daemon.config.profiles import Profile, all_profiles
from scanward.daemon.model.page import Original
from scanward.daemon.ocr.model import formats
from scanward.daemon.sources.sheets import load

Reader = Callable[[list[Path]], list[str]]

# Tesseract's names for the languages of the corpora's folders.
_LANGUAGES = {"german": "deu", "french": "fra", "de": "deu", "fr": "fra", "es": "spa", "pt": "por", "no": "nor"}


def as_one_pdf(pages: list[Path], target: Path) -> None:
    """OCRmyPDF spreads the pages of one file over the cores."""
    with pymupdf.open() as whole:
        for path in pages:
            with pymupdf.open(path) as page:
                whole.insert_pdf(page if page.is_pdf else pymupdf.open("pdf", page.convert_to_pdf()))
        whole.save(target, deflate=True)


def ocrmypdf(folder: Path, language: str) -> list[str]:
    """Read in.pdf of a folder, and give each page's text."""
    command = ["ocrmypdf", "-q", "--rotate-pages", "--output-type", "pdf", "-l", language, "--sidecar", "out.txt"]
    subprocess.run([*command, "in.pdf", "out.pdf"], cwd=folder, check=True)
    return (folder / "out.txt").read_text(encoding="utf-8").split("\f")


def compare_on_scans(pages: list[Path]) -> None:
    """OCRmyPDF is told each page's language, by the name of its folder, and gets one file for each language."""
    by_language: dict[str, list[Path]] = {}
    for path in pages:
        by_language.setdefault(_LANGUAGES.get(path.parent.name, "eng"), []).append(path)
    texts, seconds = {}, 0.0
    for language, own in by_language.items():
        with scratch_installation() as home:
            as_one_pdf(own, home.root / "in.pdf")
            started = time.monotonic()
            texts |= dict(zip(own, ocrmypdf(home.root, language), strict=False))
            seconds += time.monotonic() - started
    print(f"OCRmyPDF: {seconds / len(pages):.2f} s a page, word F1 {word_f1(texts):.2f}", flush=True)
    report("Scanward, quick reader", partial(scanward, {"server": "none"}), pages)


def scanward(ocr: dict[str, str], pages: list[Path]) -> list[str]:
    with scratch_installation(ocr=ocr) as home:
        return [document["pages"][0]["text"] for document in home.read(pages, "--out", str(home.root))]


def until_searchable(pages: list[Path]) -> list[str]:
    """A running daemon, timed until no page waits for the quick reader. Layout and files follow after that."""
    with scratch_installation() as home, home.daemon():
        for path in pages:
            home.upload(path.name, path.read_bytes())
        until(lambda: not (status := home.status())["files_to_open"] and not status["pages_waiting"]["quick"])
        return [home.json(f"documents/{id}/pages/1")["text"] for id in range(1, len(pages) + 1)]


def compare_on_digital(folder: Path) -> None:
    """Each in a fresh process, with both cores at hand."""
    files = sorted(folder.glob("*.pdf"))
    pages = sum(pymupdf.open(path).page_count for path in files)
    script = "import sys, pymupdf4llm; [pymupdf4llm.to_markdown(path, use_ocr=False) for path in sys.argv[1:]]"
    with scratch_installation() as home:
        commands = {"pymupdf4llm": [sys.executable, "-c", script], "Scanward": [*home.command, "read"]}
        for name, command in commands.items():
            started = time.monotonic()
            subprocess.run([*command, *files], check=True, stdout=subprocess.DEVNULL)
            print(f"{name}: {(time.monotonic() - started) / pages:.2f} s a page, on {pages} digital pages", flush=True)


def compare_on_one_letter() -> None:
    """A made letter of 24 lines at 200 dpi, from a cold start. The best of three runs."""
    with scratch_installation() as home, pymupdf.open() as letter, pymupdf.open() as scan:
        line = "Thank you for your letter about the garden wall, which our surveyor will see"
        lines = ["Northfield Water Ltd", "8 Mill Road", "12 March 2026", "", "Dear Ms Hale,", *[line] * 19, "Yours"]
        letter.new_page().insert_text((72, 90), "\n".join(lines), fontsize=11, lineheight=1.6)
        page = scan.new_page()
        page.insert_image(page.rect, stream=letter[0].get_pixmap(dpi=200, colorspace="gray").tobytes("jpg"))
        scan.save(file := home.root / "in.pdf")
        readers = {
            "OCRmyPDF": partial(ocrmypdf, home.root, "eng"),
            "Scanward": partial(scanward, {"server": "none"}, [file]),
        }
        for name, reader in readers.items():
            seconds = min(timeit.repeat(reader, number=1, repeat=3))
            print(f"{name}: {seconds:.2f} s for one letter", flush=True)


def plain_requests(url: str, profile: Profile, pages: list[Path]) -> list[str]:
    """The server's own sampling. Only the length is capped, since a loop would otherwise fill the context."""
    texts = []
    for path in pages:
        load(Original(path), 0).image.save(image := io.BytesIO(), "JPEG", quality=92)
        picture = {"url": "data:image/jpeg;base64," + base64.b64encode(image.getvalue()).decode()}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": profile.prompt}]
        body = json.dumps({"messages": [{"role": "user", "content": content}], "max_tokens": 1800}).encode()
        request = urllib.request.Request(f"{url}/chat/completions", body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request) as response:
            answer = json.load(response)["choices"][0]["message"]["content"]
        texts.append(formats.plain(formats.parse(answer, profile.format)))
    return texts


def report(name: str, reader: Reader, pages: list[Path]) -> None:
    started = time.monotonic()
    texts = dict(zip(pages, reader(pages), strict=False))
    seconds = (time.monotonic() - started) / len(pages)
    print(f"{name}: {seconds:.2f} s a page, word F1 {word_f1(texts):.2f}, on {len(pages)} pages", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--url", help="a running llama-server; without it only the quick reader is measured")
    parser.add_argument("--model", default="granite-docling", help="the profile")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page for the model")
    parser.add_argument("--post", type=Path, help="a folder of labelled post, whose digital PDFs are scanned")
    parser.add_argument("--digital", type=Path, help="a folder of PDFs with their own text")
    parser.add_argument(
        "--only", nargs="+", default=["quick", "searchable", "steps", "letter", "plain", "always", "doubtful"]
    )
    arguments = parser.parse_args()
    pages = pages_in(arguments.pages)
    latin = [path for path in pages if path.parent.name != "chinese"]
    if "quick" in arguments.only:
        compare_on_scans(latin)
    if arguments.post:
        with scratch_installation() as home:
            compare_on_scans(scans_of(arguments.post, home.root / "scans"))
    if "searchable" in arguments.only:
        report("Scanward, until searchable", until_searchable, latin)
    if "steps" in arguments.only:
        print_steps(latin[::3])
    if "letter" in arguments.only:
        compare_on_one_letter()
    if arguments.digital:
        compare_on_digital(arguments.digital)
    pages = pages[:: arguments.every]
    if arguments.url and "plain" in arguments.only:
        profile = Profile(**all_profiles({})[arguments.model])
        report("One plain request a page", partial(plain_requests, arguments.url, profile), pages)
    for when in ("always", "doubtful"):
        if arguments.url and when in arguments.only:
            ocr = {"url": arguments.url, "model": arguments.model, "when": when}
            report(f"Scanward, when = {when}", partial(scanward, ocr), pages)


if __name__ == "__main__":
    main()
