"""Asking a running text model about real documents, to see what it does to their fields."""

import json
import urllib.request

from corpus import Example

from scanward.daemon.fields import prompt
from scanward.daemon.fields.claims import claims_in
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.ranker import Ranker
from scanward.daemon.model.fields import Fields

_CONTEXT = 2048


def with_text_model(example: Example, ranker: Ranker, url: str) -> Fields:
    """Find a document's fields as the daemon does with a text model. `url` is that of a llama-server."""
    found = describe(example.pages, example.order, ranker=ranker).fields
    body = {
        "messages": [{"role": "user", "content": prompt.question(example.pages, found, _CONTEXT)}],
        "response_format": {"type": "json_schema", "json_schema": {"schema": prompt.schema(found)}},
        "temperature": 0,
        "max_tokens": prompt.MAX_TOKENS,
    }
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"{url}/v1/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        answer = json.load(response)["choices"][0]["message"]["content"]
    claims = claims_in(answer, example.pages, found)
    return describe(example.pages, example.order, claims, ranker=ranker).fields.overruled({})
