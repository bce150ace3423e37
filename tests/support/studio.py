"""A real Label Studio, started as a curator starts it, and the people who log in to it."""

import json
import socket
import subprocess

import psutil

from tests.support.workspaces import command, configure

ANNOTATORS = ("a@example.org", "b@example.org", "c@example.org")
RESERVE = "d@example.org"
JUDGE = "judge@example.org"


def team(annotators=ANNOTATORS, languages=("en", "hi"), adjudicators=(JUDGE,)):
    members = [*((email, "annotator") for email in annotators), *((email, "adjudicator") for email in adjudicators)]
    table = '[[annotation.team]]\nemail = "{}"\nrole = "{}"\nlanguages = {}\n'
    return "".join(table.format(email, role, json.dumps(languages)) for email, role in members)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Server:
    def __init__(self, workspace, *options):
        self.workspace = workspace
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.passwords = {}
        self._sessions = {}
        self._options = options
        configure(workspace, settings=team((*ANNOTATORS, RESERVE)))

    def __enter__(self):
        serve = command(self.workspace, "annotate", "serve", "--json", "--port", self.port, *self._options)
        self.process = subprocess.Popen(serve, stdout=subprocess.PIPE, text=True)
        lines = []
        while (line := self.process.stdout.readline()) not in ("}\n", ""):
            lines.append(line)
        self.served = json.loads("".join(lines) + line)
        self.passwords |= {one["email"]: one["password"] for one in self.served["team"] if one["password"]}
        self.token = json.loads((self.workspace.root / "label-studio" / "access.json").read_text())["token"]
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    @property
    def label_studio(self):
        (child,) = psutil.Process(self.process.pid).children()
        return child

    def crash(self):
        self.label_studio.kill()
        self.process.wait()

    def log_in(self, email):
        return Person(self.url, email, self.passwords[email])

    def person(self, email):
        """Logged in once for each password, since that is slow."""
        if (key := (email, self.passwords[email])) not in self._sessions:
            self._sessions[key] = self.log_in(email)
        return self._sessions[key]


class Person:
    def __init__(self, url, email, password, **options):
        import httpx

        self.email = email
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False, **options)
        form = {
            "email": email,
            "password": password,
            "csrfmiddlewaretoken": self.http.get("/user/login/").cookies["csrftoken"],
        }
        self.logged_in = self.http.post("/user/login/", data=form, headers={"Origin": url}).is_redirect

    def call(self, method, path, body=None, **params):
        reply = self.http.request(method, f"/api/{path}", json=body, params=params).raise_for_status()
        return reply.json() if reply.content else None

    def is_admitted(self):
        return self.http.get("/api/projects/").is_success

    def tasks(self, link):
        """The tasks of the project that a link leads to."""
        return self.call("GET", "tasks/", project=project_id(link), fields="all", page_size=5000)["tasks"]

    def answer(self, task, *result, skip=False):
        body = {"result": result, "was_cancelled": skip, "lead_time": 4.0}
        return self.call("POST", f"tasks/{task['id']}/annotations/", body)


def project_id(link):
    return int(link.split("/projects/")[1].split("/")[0])


def chose(choice, name="label"):
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": [choice]}}


def marked(start, end, kind="Misleading"):
    value = {"start": start, "end": end, "labels": [kind]}
    return {"from_name": "rationale", "to_name": "text", "type": "labels", "value": value}


def wrote(text, name="note"):
    return {"from_name": name, "to_name": "text", "type": "textarea", "value": {"text": [text]}}


def rated(name, rating):
    return {"from_name": name, "to_name": "text", "type": "rating", "value": {"rating": rating}}
