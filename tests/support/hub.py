"""A stand-in for the Hugging Face Hub, on loopback: enough of its API to publish a dataset and load it."""

import json
import os
import re
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_loopback"
_REPO = r"(?P<name>[^/]+/[^/]+?)"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    refs: dict = field(default_factory=lambda: {"main": "0" * 40})

    def commit_of(self, revision):
        return self.refs.get(revision, revision)

    def files(self, revision="main"):
        return self.commits[self.commit_of(revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.large_files = {}, {}
        self.broken = None
        """Requests whose path holds this are refused."""
        self.environment = os.environ | {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        if self.server.broken and self.server.broken in path:
            return self.reply({"error": "out of order"}, 400)
        if not path.startswith("/large/") and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        for pattern, action in _ROUTES:
            if found := re.fullmatch(pattern, path):
                parts = found.groupdict()
                if self.name_of(parts) and self.name not in self.server.repositories:
                    return self.reply({"error": "Repository not found"}, 404, {"X-Error-Code": "RepoNotFound"})
                self.repository = self.server.repositories.get(self.name)
                if "revision" in parts and self.repository.commit_of(parts["revision"]) not in self.repository.commits:
                    return self.reply({"error": "Revision not found"}, 404, {"X-Error-Code": "RevisionNotFound"})
                return getattr(self, action)(**parts)
        return self.reply({"error": f"{path} is not here"}, 404)

    do_GET = do_HEAD = do_POST = do_PUT = serve  # noqa: N815

    def name_of(self, parts):
        self.name = parts.pop("name", None)
        return self.name

    def reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        reply = {"url": f"{self.server.url}/datasets/{name}"}
        if name in self.server.repositories:
            return self.reply({**reply, "error": "You already created this dataset repo"}, 409)
        self.server.repositories[name] = Repository(_is_private(asked))
        return self.reply(reply)

    def settings(self):
        self.repository.private = _is_private(json.loads(self.body))
        self.reply({})

    def info(self, revision="main"):
        siblings = [{"rfilename": path} for path in self.repository.files(revision)]
        commit = self.repository.commit_of(revision)
        self.reply({"id": self.name, "private": self.repository.private, "sha": commit, "siblings": siblings})

    def refs(self):
        refs = [{"name": name, "ref": name, "targetCommit": commit} for name, commit in self.repository.refs.items()]
        self.reply({"branches": refs[:1], "tags": refs[1:], "converts": []})

    def entries(self, revision):
        files = self.repository.files(revision)
        folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        return [
            *({"type": "directory", "path": path, "oid": "0"} for path in sorted(folders)),
            *({"type": "file", "path": p, "size": len(c), "oid": _blob_id(c)} for p, c in files.items()),
        ]

    def tree(self, revision, folder):
        inside = f"{folder}/" if folder else ""
        deep = "recursive=true" in self.path.lower()
        found = [one for one in self.entries(revision) if one["path"].startswith(inside)]
        self.reply([one for one in found if deep or "/" not in one["path"][len(inside) :]])

    def paths(self, revision):
        wanted = parse_qs(self.body.decode())["paths"]
        self.reply([one for one in self.entries(revision) if one["path"] in wanted])

    def resolve(self, revision, path):
        headers = {"X-Repo-Commit": self.repository.commit_of(revision)}
        if (content := self.repository.files(revision).get(path)) is None:
            return self.reply({"error": "Entry not found"}, 404, {**headers, "X-Error-Code": "EntryNotFound"})
        return self.reply(content, 200, {**headers, "ETag": f'"{_blob_id(content)}"'})

    def preupload(self, revision):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = [{"path": p, "uploadMode": "lfs" if p.endswith(".parquet") else "regular"} for p in paths]
        self.reply({"files": [{**mode, "shouldIgnore": False} for mode in modes]})

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for one in objects:
            if one["oid"] not in self.server.large_files:
                one["actions"] = {"upload": {"href": f"{self.server.url}/large/{one['oid']}"}}
        self.reply({"objects": objects})

    def store_large(self):
        self.server.large_files[sha256(self.body).hexdigest()] = self.body
        self.reply({})

    def commit(self, revision):
        files = dict(self.repository.files(revision))
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "deletedFile":
                del files[value["path"]]
            elif key != "header":
                files[value["path"]] = (
                    b64decode(value["content"]) if key == "file" else self.server.large_files[value["oid"]]
                )
        self.repository.refs[revision] = commit = sha1(self.body + bytes(len(self.repository.commits))).hexdigest()
        self.repository.commits[commit] = files
        self.reply({"commitUrl": f"{self.server.url}/datasets/{self.name}/commit/{commit}", "commitOid": commit})

    def tag(self, revision):
        self.repository.refs[json.loads(self.body)["tag"]] = self.repository.commit_of(revision)
        self.reply({})

    def accept(self):
        self.reply({})

    def log_message(self, *arguments):
        pass


_ROUTES = [
    ("/api/repos/create", "create"),
    ("/api/validate-yaml", "accept"),
    ("/large/.*", "store_large"),
    (rf"/datasets/{_REPO}\.git/info/lfs/objects/batch", "batch"),
    (rf"/datasets/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.*)", "resolve"),
    (rf"/api/datasets/{_REPO}", "info"),
    (rf"/api/datasets/{_REPO}/tree/(?P<revision>[^/]+)/?(?P<folder>.*)", "tree"),
    *((rf"/api/datasets/{_REPO}/{action}", action) for action in ("refs", "settings")),
    *(
        (rf"/api/datasets/{_REPO}/{part}/(?P<revision>[^/]+)", action)
        for part, action in {
            "revision": "info",
            "paths-info": "paths",
            "preupload": "preupload",
            "commit": "commit",
            "tag": "tag",
        }.items()
    ),
]


def _is_private(asked):
    return asked.get("private") or asked.get("visibility") == "private"


def _blob_id(content):
    return sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
