"""The web view's page of rules, which shows what a rule would change before it is saved or applied."""

from dataclasses import asdict, replace

from aiohttp import web

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.settings import Rule
from scanward.daemon.service import questions, rules
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import Listing, number
from scanward.dashboard.api.request import service_of
from scanward.dashboard.typed_lists import names_in
from scanward.dashboard.web.views import page_of

routes = web.RouteTableDef()

_MATCHES_SHOWN = 10


@routes.get("/rules")
async def rules_page(request: web.Request) -> web.Response:
    """`id` names a rule to change. The other parameters are what the form holds."""
    service, typed = service_of(request), request.query
    id = number(typed.items(), "id")
    if id and "query" not in typed:
        draft = rules.stored(service, id)
    else:
        labels = names_in(typed.get("labels", ""))
        draft = Rule(typed.get("query", ""), labels, typed.get("kind"), "keep" in typed, typed.get("sender"))
        draft = replace(draft, title=typed.get("title"))
    values: Json = {"id": id, "draft": draft, "rules": rules.listed(service), "names": questions.names(service)}
    if draft.query:
        values |= await _trial_of(service, draft, id, for_household="household" in typed)
    return page_of(request, "rules.html", from_config=service.config.rule, shown=_MATCHES_SHOWN, **values)


async def _trial_of(service: Service, draft: Rule, id: int, *, for_household: bool) -> Json:
    """Give what a rule would change, or only what its search finds while it gives nothing yet."""
    if not (draft.labels or draft.kind or draft.keep or draft.sender or draft.title):
        listing = Listing.parse([("q", draft.query), ("limit", str(_MATCHES_SHOWN))])
        return {"found": await questions.documents(service, listing)}
    given = {key: value for key, value in asdict(draft).items() if key not in ("made", "user", "is_private")}
    try:
        rule = rules.redrafted(service, id, given) if id else rules.drafted(service, draft, for_household=for_household)
    except UsageError as problem:
        return {"problem": str(problem)}
    return {"preview": rules.preview(service, rule)}
