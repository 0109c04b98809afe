import os
import subprocess
import sys


def test_a_terminal_that_does_not_tell_its_size_gets_no_traceback():
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-c", "import scanward.dashboard.tui.picture"]
    result = subprocess.run(command, stdin=terminal, stdout=terminal, stderr=subprocess.PIPE)
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, result.stderr) == (0, b"")
