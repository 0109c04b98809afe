"""Telling that two spellings are of one name."""

import re

from scanward.daemon.basics.text import fold

_LEGAL_FORM = re.compile(
    r"(?: (?:gmbh|co|kg|ag|e v|ltd|limited|llc|llp|plc|inc|corp|corporation|b v|n v|bv|nv|s a|sa|sarl|sas|s l|s p a"
    r"|spa|srl|sp z o o|ab|oy|a s|aps|sdn|bhd|pty|pvt))+$"
)


def sender_key(name: str) -> str:
    """A name without its case, accents, spaces, punctuation and legal form."""
    return _LEGAL_FORM.sub("", " ".join(fold(name).split())).replace(" ", "")
