"""What intake runs in child processes, since it parses files from outside."""

from typing import TYPE_CHECKING

from scanward.daemon.workers.jobs import Job

if TYPE_CHECKING:
    from scanward.daemon.intake.containers import unpack as unpack
    from scanward.daemon.intake.containers import unpack_attached as unpack_attached
    from scanward.daemon.intake.kinds import examine as examine
    from scanward.daemon.sources.mail import headers_of as headers_of
else:
    unpack = Job("intake.containers", "unpack")
    unpack_attached = Job("intake.containers", "unpack_attached")
    examine = Job("intake.kinds", "examine")
    headers_of = Job("sources.mail", "headers_of")
