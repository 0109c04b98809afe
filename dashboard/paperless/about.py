"""What paperless-ngx's clients ask before they ask for documents: signing in, the user, and the server."""

import asyncio
import shutil

from aiohttp import web
from pydantic import BaseModel

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import NotFound, UsageError
from scanward.daemon.service import accounts, questions, secrets
from scanward.daemon.service.core import Service
from scanward.daemon.service.vocabulary import Vocabulary
from scanward.dashboard.api.request import CREDENTIALS, id_of, service_of
from scanward.dashboard.paperless import wire
from scanward.dashboard.paperless.names import GROUPS, INBOX

routes = web.RouteTableDef()

_EMPTY = ("storage_paths", "saved_views", "custom_fields", "groups", "share_links", "workflows")
_EMPTY_TOO = ("mail_accounts", "mail_rules", "workflow_actions", "workflow_triggers", "processed_mail")
_CHANGEABLE = ("document", "tag", "correspondent", "documenttype", "note", "paperlesstask")
_READABLE = ("uisettings", "user", "group", "storagepath", "savedview", "customfield", "sharelink")
_PERMISSIONS = [f"{action}_{thing}" for action in ("view", "add", "change", "delete") for thing in _CHANGEABLE]
_PERMISSIONS += [f"view_{thing}" for thing in _READABLE]
_SOLE_USER = {"id": 1, "name": accounts.FIRST, "admin": True}


class _SignIn(BaseModel):
    username: str
    password: str


def users_of(service: Service) -> list[Json]:
    """No one is a superuser, since an app would then offer what Scanward cannot do."""
    same = {"is_superuser": False, "is_active": True, "first_name": "", "last_name": "", "email": "", "groups": []}
    same |= {"user_permissions": _PERMISSIONS, "inherited_permissions": [], "date_joined": "2000-01-01T00:00:00Z"}
    known = accounts.listed(service) or [_SOLE_USER]
    return [{"id": each["id"], "username": each["name"], "is_staff": each["admin"]} | same for each in known]


@routes.get("/api/")
async def index(request: web.Request) -> web.Response:
    names = ("documents", *GROUPS, "tasks", "users", "config", "status", *_EMPTY, *_EMPTY_TOO[:2])
    return web.json_response({name: str(request.url / name / "") for name in names})


@routes.post("/api/token/")
async def token(request: web.Request) -> web.Response:
    """Where there is a password and no account, the app's token needs one, so the first is made."""
    body, service = await wire.body_of(request, _SignIn), service_of(request)
    identity = await request.app[CREDENTIALS].of_password(body.username, body.password, request.remote)
    if identity is None:
        raise UsageError("Unable to log in with provided credentials.")
    user = identity.user or accounts.adopt_the_configs(service)
    return web.json_response({"token": secrets.make_token(service, user, accounts.APP_TOKEN, identity.proof)["secret"]})


@routes.get("/api/ui_settings/")
async def ui_settings(request: web.Request) -> web.Response:
    service = service_of(request)
    user = next(each for each in users_of(service) if service.user in (None, each["username"]))
    early = {"user_id": user["id"], "username": user["username"], "display_name": user["username"]}
    settings = {"app_title": "Scanward", "version": wire.RELEASE, "update_checking": {"backend_setting": "default"}}
    return web.json_response({"user": user, "settings": settings, "permissions": _PERMISSIONS} | early)


@routes.get("/api/users/")
async def users(request: web.Request) -> web.Response:
    found = users_of(service_of(request))
    return wire.paged(request, found, dict, all=[each["id"] for each in found])


@routes.get(f"/api/users/{wire.ID}/")
async def user(request: web.Request) -> web.Response:
    for each in users_of(service_of(request)):
        if each["id"] == id_of(request):
            return web.json_response(each)
    raise NotFound("there is no such user.")


@routes.get("/api/statistics/")
async def statistics(request: web.Request) -> web.Response:
    service = service_of(request)
    total = sum(questions.counts(service)["documents"].values())
    body = {"documents_total": total, "documents_inbox": questions.review_count(service), "inbox_tag": INBOX}
    body |= {f"{name[:-1]}_count": len(Vocabulary(service, group).terms) for name, group in GROUPS.items()}
    uncounted = {"character_count": 0, "storage_path_count": 0, "current_asn": 0, "document_file_type_counts": []}
    return web.json_response(body | uncounted | {"inbox_tags": [INBOX]})


@routes.get("/api/status/")
async def status(request: web.Request) -> web.Response:
    disk = await asyncio.to_thread(shutil.disk_usage, service_of(request).config.state)
    body = {"pngx_version": wire.RELEASE, "server_os": "Linux", "install_type": "bare-metal", "tasks": {}}
    storage, database = {"total": disk.total, "available": disk.free}, {"type": "sqlite", "status": "OK", "error": None}
    return web.json_response(body | {"storage": storage, "database": database})


@routes.get("/api/remote_version/")
async def remote_version(_: web.Request) -> web.Response:
    return web.json_response({"version": f"v{wire.RELEASE}", "update_available": False})


@routes.get("/api/schema/")
async def schema(_: web.Request) -> web.Response:
    return web.json_response({"openapi": "3.0.3", "info": {"title": "Scanward", "version": wire.RELEASE}, "paths": {}})


@routes.get("/api/config/")
async def config(_: web.Request) -> web.Response:
    return web.json_response([{"id": 1, "app_title": "Scanward"}])


@routes.get("/api/search/autocomplete/")
async def autocomplete(_: web.Request) -> web.Response:
    return web.json_response([])


@routes.get(f"/api/{{name:{'|'.join(_EMPTY + _EMPTY_TOO)}}}/")
async def nothing(request: web.Request) -> web.Response:
    return wire.paged(request, [], dict, all=[])
