"""The API's routes for what is due, and for a sender's amounts."""

import io

from aiohttp import web

from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import due, payment, questions, secrets
from scanward.daemon.service.listing import Listing, single
from scanward.dashboard.api.request import DOCUMENT_PATH, id_of, service_of, takes
from scanward.dashboard.payment import payment_symbol

routes = web.RouteTableDef()

_PIXELS_A_MODULE = 5


@routes.get("/api/v1/due")
async def agenda(request: web.Request) -> web.Response:
    return web.json_response(due.agenda(service_of(request)))


@routes.get("/api/v1/calendar.ics")
@routes.get("/calendar/{secret}.ics")
async def calendar(request: web.Request) -> web.Response:
    service = service_of(request)
    if "secret" in request.match_info:
        service, _ = secrets.behind_link(service, "calendar", request.match_info["secret"])
    return web.Response(body=due.calendar(service), content_type="text/calendar", charset="utf-8")


@routes.get(DOCUMENT_PATH + "/payment-code")
async def payment_code(request: web.Request) -> web.Response:
    return web.json_response({"text": payment.code_of(service_of(request), id_of(request))})


@routes.get(DOCUMENT_PATH + "/payment-code.png")
@takes("version")  # it only makes a browser load a changed code again
async def payment_picture(request: web.Request) -> web.Response:
    picture = io.BytesIO()
    payment_symbol(payment.code_of(service_of(request), id_of(request))).save(picture, "png", scale=_PIXELS_A_MODULE)
    return web.Response(body=picture.getvalue(), content_type="image/png")


@routes.get("/api/v1/amounts")
@takes("sender", "since", "until")
async def amounts(request: web.Request) -> web.Response:
    if not (sender := single(request.query.items(), "sender")):
        raise UsageError("name a `sender`.")
    service = service_of(request)
    parameters = [("sender_is", sender), *(each for each in request.query.items() if each[0] != "sender")]
    return web.json_response(questions.amounts(service, Listing.parse(parameters, service.date_order)))
