import signal
import subprocess

from support import paper
from support.home import COMMAND, wait_for


def test_an_interrupted_run_keeps_what_it_finished_and_the_next_skips_that(home, stand_in):
    home.attach(stand_in({"text": "Northfield", "hold": True}))
    (home.root / "a.pdf").write_bytes(paper.letter("apples"))
    (home.root / "b.png").write_bytes(paper.scan(paper.BILL))
    arguments, written = ["read", "a.pdf", "b.png", "--out", "out"], home.root / "out/a.json"
    # A shell that runs the tests in the background has them ignore Ctrl-C, and their children would inherit that.
    command = ["env", "--default-signal=INT", *COMMAND, *arguments]
    with subprocess.Popen(command, cwd=home.root, env=home.environment, stdout=subprocess.DEVNULL) as run:
        wait_for(written.exists)
        run.send_signal(signal.SIGINT)
    first = written.stat().st_ino
    result = home.configure(ocr={"server": "none"}).run(*arguments)
    assert ("1 file had been read" in result.stderr, written.stat().st_ino) == (True, first)
    assert result.stdout.index("apples") < result.stdout.index("184.62")
    home.run(*arguments, "--again")
    assert written.stat().st_ino != first
    assert len(list(written.parent.iterdir())) == 6
