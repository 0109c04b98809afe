"""A household with accounts."""

import json

PASSWORD = "open sesame"


class User:
    """Asks the daemon with a token."""

    def __init__(self, home, name):
        home.run("user", "add", name, "--password-stdin", input=f"{PASSWORD}\n")
        self.home, self.token = home, home.run("user", "token", name).stdout.strip()

    def request(self, method, path, body=None, **headers):
        if isinstance(body, dict):
            body, headers = json.dumps(body), headers | {"Content-Type": "application/json"}
        return self.home.request(method, path, body, {"Authorization": f"Token {self.token}"} | headers)

    def json(self, path, method="GET", status=200, body=None, **headers):
        response = self.request(method, path, body, **headers)
        assert response.status == status, response.data
        return json.loads(response.data) if response.data else None

    def api(self, path, method="GET", status=200, **body):
        return self.json(f"/api/v1/{path}", method, status, body or None)

    def add(self, name, content, owner=""):
        id = self.json(f"/api/v1/documents?name={name}&owner={owner}", "POST", 201, content)["id"]
        return self.finished(id)

    def finished(self, id):
        return self.home.wait(
            lambda: (each := self.api(f"documents/{id}"))["state"] == "done" and self.home.is_filed(each) and each
        )
