"""How the daemon holds up: a large inbox, a long PDF, a fast server, and rest."""

import argparse
import io
import json
import os
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pymupdf
from installation import percentile_95, scratch_installation, until
from PIL import Image, ImageDraw, ImageFont

MIB = 1024**2
SLIP_TEXT = "Invoice for the water"


def slip(number: int, kind: str = "PNG", size: tuple[int, int] = (420, 70)) -> bytes:
    """One line of text, so that the daemon's own cost shows. The number only makes the file unique."""
    image, output = Image.new("L", size, 255), io.BytesIO()
    ImageDraw.Draw(image).text((20, 18), SLIP_TEXT, font=ImageFont.load_default(30))
    image.save(output, kind, dpi=(150, 150))
    return output.getvalue() + str(number).encode()


def intake() -> None:
    """Reading is paused, so that intake alone is timed."""
    for count in (2_000, 20_000):
        with scratch_installation() as home, home.daemon():
            home.request("/api/v1/pause", "POST")
            (folder := home.root / "backlog").mkdir()
            content = slip(0)
            for number in range(count):
                (folder / f"{number}.png").write_bytes(content + str(number).encode())
            os.sync()
            started, times = time.monotonic(), []
            folder.rename(home.inbox / "backlog")
            while home.status()["documents"]["queued"] < count:
                times += [home.milliseconds(path) for path in ("/api/v1/status", "/api/v1/documents")]
                time.sleep(0.5)
            each = 1000 * (time.monotonic() - started) / count
            print(
                f"{count} files: {each:.1f} ms a file; the API {percentile_95(times):.0f} ms, at worst {max(times):.0f}"
            )


def long_pdf() -> None:
    """Each page is a scan of its own, A4 at 150 dpi."""
    for count in (50, 500):
        with scratch_installation(workers=2) as home, home.daemon() as daemon, pymupdf.open() as pdf:
            for number in range(count):
                pdf.new_page().insert_image((0, 0, 595, 842), stream=slip(number, "JPEG", (1240, 1754)))
            pdf.save(home.inbox / "long.pdf")
            peak = 0
            while not home.status()["documents"]["done"]:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (daemon, *daemon.children())))
                time.sleep(0.1)
            print(f"{count} pages: {peak // MIB} MiB at the peak, child processes included")


class _OneSecondAPage(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        self._send(json.dumps({"total_slots": 4, "data": [{"id": "ocr"}]}))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.slots:
            self.server.starts.append(time.monotonic())
            time.sleep(1)
        self._send(f"data: {json.dumps({'choices': [{'delta': {'content': SLIP_TEXT}, 'finish_reason': 'stop'}]})}\n\n")

    def _send(self, text: str) -> None:
        with suppress(ConnectionError):  # a probe that gave up while the quick reading went on
            self.send_response(200)
            self.end_headers()
            self.wfile.write(text.encode())


def slots() -> None:
    """200 pages of A4 at 150 dpi, quick reading done, against a stand-in with 4 slots."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _OneSecondAPage)
    server.slots, server.starts = threading.Semaphore(4), []
    with scratch_installation(ocr={"model": "generic", "url": f"http://127.0.0.1:{server.server_port}/v1"}) as home:
        for number in range(200):
            (home.inbox / f"{number}.jpg").write_bytes(slip(number, "JPEG", (1240, 1754)))
        with home.daemon():
            until(lambda: home.status()["pages_waiting"]["model"] == 200)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            until(lambda: home.status()["documents"]["done"] == 200, pause=2)
    print(f"slots busy {len(server.starts) / (4 * (server.starts[-1] + 1 - server.starts[0])):.1%} of the time")


def rest() -> None:
    with scratch_installation(ocr={"server": "none", "idle_seconds": 3}) as home, home.daemon() as daemon:
        done = 0
        for total in (20, 2020):
            for number in range(done, total):
                (home.inbox / f"{number}.png").write_bytes(slip(number))
            done = total
            until(lambda done=done: home.status()["documents"]["done"] == done and not daemon.children(), pause=2)
            cpu, written = sum(daemon.cpu_times()[:2]), daemon.io_counters().write_bytes
            time.sleep(60)
            print(
                f"a minute of rest after {total} pages: {daemon.memory_info().rss / 1e6:.0f} MB, "
                f"{daemon.num_fds()} open files, {(sum(daemon.cpu_times()[:2]) - cpu) / 60:.2%} CPU, "
                f"{len(daemon.children())} children, "
                f"{daemon.io_counters().write_bytes - written} bytes written"
            )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (intake, long_pdf, slots, rest)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    for name in parser.parse_args().jobs:
        jobs[name]()
