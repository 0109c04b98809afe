"""The API's routes for rules. With `dry_run`, each only says what it would change in the filed documents."""

from aiohttp import web
from pydantic import Field

from scanward.daemon.model.settings import Rule
from scanward.daemon.service import rules
from scanward.dashboard.api.request import Body, body_of, id_of, optional_body, outcome, service_of

routes = web.RouteTableDef()

_RULE_PATH = "/api/v1/rules/{id:[0-9]{1,18}}"


class _Trial(Body):
    dry_run: bool = False


class _Changes(_Trial):
    query: str = ""
    labels: list[str] = Field(default_factory=list)
    kind: str | None = None
    keep: bool = False
    sender: str | None = None
    title: str | None = None
    filed_too: bool = False


class _NewRule(_Changes):
    household: bool = False


@routes.get("/api/v1/rules")
async def list_rules(request: web.Request) -> web.Response:
    return web.json_response({"rules": rules.listed(service_of(request))})


@routes.post("/api/v1/rules")
async def add_rule(request: web.Request) -> web.Response:
    body = await body_of(request, _NewRule)
    given = Rule(body.query, body.labels, body.kind, body.keep, body.sender, title=body.title)
    return await _save(request, rules.drafted(service_of(request), given, for_household=body.household), body, None)


@routes.patch(_RULE_PATH)
async def change_rule(request: web.Request) -> web.Response:
    body, id = await body_of(request, _Changes), id_of(request)
    changes = body.model_dump(exclude_unset=True, exclude={"dry_run", "filed_too"})
    return await _save(request, rules.redrafted(service_of(request), id, changes), body, id)


async def _save(request: web.Request, rule: Rule, body: _Changes, id: int | None) -> web.Response:
    service, status = service_of(request), 200 if id else 201
    if body.dry_run:
        return web.json_response(rules.preview(service, rule))
    id = rules.save(service, rule, id)
    changed = await rules.apply_to_filed(service, id) if body.filed_too else []
    return web.json_response(rules.described(service, id) | outcome(request, changed), status=status)


@routes.post(_RULE_PATH + "/apply")
async def apply_rule(request: web.Request) -> web.Response:
    service, id = service_of(request), id_of(request)
    if (await optional_body(request, _Trial)).dry_run:
        return web.json_response(rules.preview(service, rules.stored(service, id)))
    return web.json_response(outcome(request, await rules.apply_to_filed(service, id)))


@routes.delete(_RULE_PATH)
async def remove_rule(request: web.Request) -> web.Response:
    rules.remove(service_of(request), id_of(request))
    return web.json_response({"rules": rules.listed(service_of(request))})
