"""Sending one notification through apprise, which is too large to keep in the main process."""

import apprise

from scanward.daemon.model.errors import Unavailable


def send(urls: list[str], title: str, body: str) -> None:
    """Send one message to every service."""
    services = apprise.Apprise()
    refused = [number for number, url in enumerate(urls, 1) if not services.add(url)]
    is_sent = services.notify(body, title, body_format=apprise.NotifyFormat.TEXT)
    if refused:
        raise Unavailable(f"entry {refused[0]} of `urls` under [notify] is not an apprise URL.")
    if not is_sent:
        raise Unavailable("a notification could not be delivered. Check `urls` under [notify].")
