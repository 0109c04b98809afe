"""What this folder runs in child processes."""

from typing import TYPE_CHECKING

from scanward.daemon.workers.jobs import Job

if TYPE_CHECKING:
    from scanward.daemon.inference.gguf_facts import facts_of as facts_of
    from scanward.daemon.inference.hub import download_weights as download_weights
    from scanward.daemon.inference.hub import files_for as files_for
    from scanward.daemon.inference.release import install as install
else:
    facts_of = Job("inference.gguf_facts", "facts_of")
    download_weights = Job("inference.hub", "download_weights")
    files_for = Job("inference.hub", "files_for")
    install = Job("inference.release", "install")
