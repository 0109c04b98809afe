"""Having LibreOffice print an office file."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

_SECONDS = 120
# A file may link to pictures elsewhere. These keep LibreOffice from loading any, and from running macros.
_LOCKED_DOWN = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Inet/Settings"><prop oor:name="ooInetProxyType"><value>2</value></prop>
<prop oor:name="ooInetHTTPProxyName"><value>127.0.0.1</value></prop>
<prop oor:name="ooInetHTTPProxyPort"><value>1</value></prop>
<prop oor:name="ooInetHTTPSProxyName"><value>127.0.0.1</value></prop>
<prop oor:name="ooInetHTTPSProxyPort"><value>1</value></prop></item></oor:items>"""


def program() -> str | None:
    """Find LibreOffice, if it is installed."""
    return shutil.which("soffice") or shutil.which("libreoffice")


def converted(soffice: str, content: bytes, kind: str) -> bytes | None:
    """Give the PDF of an office file, or None if LibreOffice fails on it."""
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        profile, file = Path(folder, "profile"), Path(folder, f"file.{kind}")
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_LOCKED_DOWN)
        file.write_bytes(content)
        command = [soffice, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "pdf"]
        environment = {"HOME": folder, "TMPDIR": folder, "PATH": os.defpath, "LANG": "C.UTF-8"}
        # `timeout` ends all of LibreOffice's processes, even if this one has been killed by then.
        limited = ["timeout", "--signal=KILL", str(_SECONDS), *command, "--outdir", folder, str(file)]
        process = subprocess.run(limited, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)
        pdf = file.with_suffix(".pdf")
        return pdf.read_bytes() if process.returncode == 0 and pdf.exists() else None
