"""A seeded run with slow and renaming writers, `kill -9`, a full disk and a dying model server."""

import hashlib
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pymupdf
from support import paper
from support.stand_in import Program

TEXT = "The letter in this envelope"


def content_of(number, chance):
    lines = [TEXT, f"has number {number:04}"]
    if (kind := chance.choice(["PNG", "JPEG", "TIFF", "PDF", "digital"])) == "digital":
        return paper.digital(lines, lines)
    return paper.scan(lines, kind, size=(240, 80))


def write(home, number, content, chance):
    final = home.inbox / chance.choice([".", "post", "post/tax"]) / f"scan{number}"
    final.parent.mkdir(parents=True, exist_ok=True)
    path = final.with_suffix(".tmp") if chance.random() < 0.4 else final
    cuts = sorted(chance.sample(range(len(content) - 16), 3))
    for start, end in zip([0, *cuts], [*cuts, len(content)], strict=True):
        time.sleep(chance.uniform(0, 0.3))  # the writer's own slowness
        with path.open("ab") as file:
            file.write(content[start:end])
    if path != final:
        path.rename(final)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "disk", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while file.write(bytes(1 << 16)):
            pass


def fault_run(home, files, kills, seed):
    """Archive and state lie on the disk that fills up."""
    chance = random.Random(seed)
    contents = [content_of(number, chance) for number in range(files)]
    home.configure(ocr=Program(home, [TEXT, TEXT, TEXT, {"die": True}]).settings, workers=2)
    with small_disk(home.root / "disk") as disk, ThreadPoolExecutor(4) as writers:
        home.archive, home.state = disk / "archive", disk / "state"
        home.configure(archive=str(home.archive), state=str(home.state))
        try:
            pending = []
            for turn in range(kills):
                home.start()
                if turn == kills // 2:
                    fill(disk / "ballast")
                for number in range(turn, files, kills):
                    pending.append(
                        writers.submit(write, home, number, contents[number], random.Random(chance.random()))
                    )
                if turn == kills // 2:
                    home.wait(
                        lambda: any(
                            each["state"] == "waiting" and "space" in each["reason"]
                            for each in home.api("status")["files"]
                        )
                    )
                    (disk / "ballast").unlink()
                time.sleep(chance.uniform(0, 5))  # the random moment
                assert "Traceback" not in home.log.read_text(), home.log.read_text()
                home.kill()
            for each in pending:
                each.result()
            home.start()
            assert_whole(home, contents)
        finally:
            home.stop()


def assert_whole(home, contents):
    home.wait(lambda: not any(path.is_file() for path in home.inbox.rglob("*")), 60 + len(contents))
    documents = [home.finished(each["id"], 120 + 5 * len(contents)) for each in home.documents()]
    home.stop()
    numbers = {hashlib.sha256(content).hexdigest(): number for number, content in enumerate(contents)}
    assert sorted(each["sha256"] for each in documents) == sorted(numbers)
    for document in documents:
        with pymupdf.open(home.archive / document["files"]["pdf"]) as pdf:
            assert all(f"{numbers[document['sha256']]:04}" in page.get_text() for page in pdf)
    findings = home.json("verify")
    assert (findings["checked"], findings["stray"]) == (4 * len(contents), [])
    assert not list(home.root.rglob(".scanward-*"))
