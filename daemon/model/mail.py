"""What is known of an e-mail that a document came with."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mail:
    """The e-mail that a scan was attached to. `attachments` names its other attachments that are no documents.

    If it forwards another, `first_sender` and `first_date` are that one's, as the forwarder's program wrote them.
    """

    original: str
    sender: str
    subject: str
    date: str
    text: str
    attachments: list[str]
    first_sender: str = ""
    first_date: str = ""
