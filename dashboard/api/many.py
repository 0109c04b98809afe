"""The API's routes for many documents at once, and for rules."""

from aiohttp import web
from pydantic import Field

from scanward.daemon.model.settings import Rule
from scanward.daemon.service import many, questions, rules, showing, trash
from scanward.daemon.service.listing import PARAMETERS
from scanward.dashboard.api.request import Body, ChangeOfMany, body_of, id_of, listing_of, outcome, service_of, takes

routes = web.RouteTableDef()

_RULE_PATH = "/api/v1/rules/{id:[0-9]{1,18}}"


class _Rule(Body):
    query: str
    labels: list[str] = Field(default_factory=list)
    kind: str | None = None
    keep: bool = False
    sender: str | None = None
    filed_too: bool = False
    household: bool = False


@routes.get("/api/v1/documents/ids")
@takes(*PARAMETERS)
async def ids(request: web.Request) -> web.Response:
    return web.json_response({"ids": questions.every_id(service_of(request), listing_of(request))})


@routes.post(f"/api/v1/documents/{{action:{'|'.join(many.ACTIONS)}}}")
async def act(request: web.Request) -> web.Response:
    body, action = await body_of(request, ChangeOfMany), request.match_info["action"]
    changed = await many.ACTIONS[action](service_of(request, body.based_on), list(dict.fromkeys(body.ids)))
    kept = showing.shared_files(service_of(request), changed) if action == "delete" else []
    return web.json_response(outcome(request, changed) | {"kept": kept})


@routes.post("/api/v1/documents/purge")
async def purge(request: web.Request) -> web.Response:
    body = await body_of(request, ChangeOfMany)
    service, ids = service_of(request, body.based_on), list(dict.fromkeys(body.ids))
    kept = showing.shared_files(service, ids)
    return web.json_response({"purged": await trash.purge(service, ids), "kept": kept})


@routes.get("/api/v1/rules")
async def list_rules(request: web.Request) -> web.Response:
    return web.json_response({"rules": rules.listed(service_of(request))})


@routes.post("/api/v1/rules")
async def add_rule(request: web.Request) -> web.Response:
    body, service = await body_of(request, _Rule), service_of(request)
    rule = Rule(body.query, body.labels, body.kind, body.keep, body.sender)
    id = rules.add(service, rule, for_household=body.household)
    changed = await rules.apply_to_filed(service, id) if body.filed_too else []
    return web.json_response(rules.described(service, id) | outcome(request, changed), status=201)


@routes.post(_RULE_PATH + "/apply")
async def apply_rule(request: web.Request) -> web.Response:
    return web.json_response(outcome(request, await rules.apply_to_filed(service_of(request), id_of(request))))


@routes.delete(_RULE_PATH)
async def remove_rule(request: web.Request) -> web.Response:
    rules.remove(service_of(request), id_of(request))
    return web.json_response({"rules": rules.listed(service_of(request))})
