"""A whole run tries no connection, and writes only to Scanward's own folders."""

import re
import shlex
import subprocess

from support import installed, paper
from support.home import COMMAND

WRITING = re.compile(
    r'^\d+ +(?:openat\(\w+, "([^"]+)", [^)\n]*O_(?:CREAT|WRONLY|RDWR)|mkdir(?:at)?\((?:\w+, )?"([^"]+)")', re.M
)
OWN_OR_HARMLESS = re.compile(r"/dev/(null|shm/sem|tty)|/proc/|.*/__pycache__")


def test_nothing_leaves_the_machine_and_nothing_is_written_elsewhere(home):
    installed.require_root()
    scanward = shlex.join(COMMAND)
    (home.root / "bill.png").write_bytes(paper.scan(paper.BILL))
    script = f"""
        set -e
        ip link set lo up
        {scanward} read bill.png
        {scanward} run & daemon=$!
        cp bill.png inbox/
        until ls archive/2026/*.pdf; do sleep 0.1; done
        kill $daemon; wait $daemon
    """
    for name in ("user", "tmp"):
        (home.root / name).mkdir()
    environment = {key: home.environment[key] for key in ("PATH", "SCANWARD_CONFIG")}
    environment |= {"HOME": str(home.root / "user"), "TMPDIR": str(home.root / "tmp")}
    calls = "trace=connect,sendto,sendmsg,openat,mkdir,mkdirat"
    traced = [installed.program("strace"), "-f", "--seccomp-bpf", "-o", "trace", "-e", calls, "bash", "-c", script]
    subprocess.run(["unshare", "--net", *traced], env=environment, cwd=home.root, check=True, capture_output=True)
    trace = (home.root / "trace").read_text()
    assert "AF_INET" not in trace
    written = {home.root / (opened or made) for opened, made in WRITING.findall(trace)}
    assert home.state / "scanward.db" in written
    elsewhere = {str(path) for path in written if not path.is_relative_to(home.root)}
    assert {path for path in elsewhere if not OWN_OR_HARMLESS.match(path)} == set()
    assert not [*(home.root / "user").iterdir(), *(home.root / "tmp").iterdir()]
