"""Signing in to a mail server by OAuth's device flow (RFC 8628): the owner enters a code on another machine."""

import hashlib
import time
from pathlib import Path
from typing import Any

import aiohttp

from scanward.daemon.basics.files import put_in_place, scratch_file
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import Mailbox
from scanward.daemon.model.errors import Unavailable

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
# With these answers a token is dead, and only a new sign-in helps.
_NEEDS_THE_OWNER = ("invalid_grant", "interaction_required", "consent_required", "login_required")
_TIMEOUT = aiohttp.ClientTimeout(total=60)
# In seconds. The first two are the standard's.
_USUAL_INTERVAL, _SLOWER, _MARGIN = 5, 5, 120


class AwaitsOwner(Unavailable):
    """The owner has yet to enter the code. The server may be asked again after `seconds`."""

    def __init__(self, code: dict[str, Any]) -> None:
        super().__init__(f"it waits for you to open {code['verification_uri']} and enter the code {code['user_code']}.")
        self.seconds = float(code.get("interval", _USUAL_INTERVAL))


class Tokens:
    """The token that renews the sign-in is kept in the state folder, for the daemon's user alone."""

    def __init__(self, settings: Mailbox, state: Path) -> None:
        self._settings = settings
        account = f"{settings.oauth_url} {settings.oauth_client_id} {settings.user}"
        self._file = state / f"mail-token-{hashlib.sha256(account.encode()).hexdigest()[:16]}"
        self._code: dict[str, Any] = {}
        self._token, self._good_until = "", 0.0

    async def access_token(self) -> str:
        """Raises `AwaitsOwner` until the owner has signed in."""
        if time.time() > self._good_until:
            answer = await self._renewed() or await self._granted()
            self._token, self._good_until = (
                answer["access_token"],
                time.time() + float(answer.get("expires_in", 0)) - _MARGIN,
            )
            if "refresh_token" in answer:
                with scratch_file(self._file.parent) as scratch:
                    scratch.touch(mode=0o600)
                    scratch.write_text(answer["refresh_token"])
                    put_in_place(scratch, self._file)
        return self._token

    async def _renewed(self) -> dict[str, Any] | None:
        if not self._file.exists():
            return None
        answer = await self._ask("token", grant_type="refresh_token", refresh_token=self._file.read_text())
        if answer.get("error") not in _NEEDS_THE_OWNER:
            return _checked(answer, "access_token")
        self._file.unlink()
        return None

    async def _granted(self) -> dict[str, Any]:
        answer = (
            await self._ask("token", grant_type=_DEVICE_GRANT, device_code=self._code["device_code"])
            if self._code
            else {}
        )
        if "access_token" in answer:
            self._code = {}
            return answer
        if answer.get("error") == "slow_down":
            self._code["interval"] = self._code.get("interval", _USUAL_INTERVAL) + _SLOWER
        elif answer.get("error") != "authorization_pending":
            self._code = _checked(await self._ask("devicecode", scope=self._settings.oauth_scope), "device_code")
        raise AwaitsOwner(self._code)

    async def _ask(self, endpoint: str, **form: str) -> dict[str, Any]:
        url, form["client_id"] = f"{self._settings.oauth_url}/{endpoint}", self._settings.oauth_client_id or ""
        try:
            async with (
                aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=True) as session,
                session.post(url, data=form) as response,
            ):
                return dict(await response.json())
        except (aiohttp.ClientError, TimeoutError, ValueError, TypeError) as error:
            raise Unavailable(f"{url} gives no answer. Check `oauth_url` under [[mailbox]].") from error


def _checked(answer: dict[str, Any], key: str) -> dict[str, Any]:
    if key not in answer:
        raise Unavailable(
            f"the sign-in was refused: {one_line(str(answer.get('error_description') or answer.get('error')))}"
        )
    return answer
