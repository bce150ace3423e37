"""The workspace's own Label Studio: started, crashed, backed up, and behind the HTTPS recipe of the docs."""

import re
import shutil
import socket
import sqlite3
import ssl
import stat
import subprocess
import time
from contextlib import closing
from pathlib import Path

import httpx
import psutil
import pytest

from parakh import ParakhError, Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from tests.annotation.desk import Desk
from tests.support.pages import drawing, encoded, prose
from tests.support.studio import ANNOTATORS, RESERVE, Person, Server, chose, free_port, project_id, team, wrote
from tests.support.workspaces import configure, parakh

A, B, C = ANNOTATORS


def add_posts(workspace, count, **fields):
    record = {"kind": "post", "declared_language": "en", **fields}
    Corpus(workspace.root).store.add(
        "posts", {item_id("posts", str(n)): {"text": prose(n, 20), **record} for n in range(count)}
    )


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def link(server, email):
    return next(member["links"]["en"] for member in server.served["team"] if member["email"] == email)


def test_a_server_that_dies_in_a_push_or_a_pull_costs_nothing(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr("parakh.annotation.push._QUESTIONS_AT_ONCE", 3)
    add_posts(workspace, 7)
    server = Server(workspace)
    configure(workspace, settings=team())

    def crashing_during(work):
        def progress(task, done, total):
            if task.startswith(work) and done and server.process.poll() is None:
                server.crash()

        return Workspace(workspace.root, progress=progress)

    with server, pytest.raises(ParakhError, match=r"not answering.*run the command again"):
        crashing_during("Pushing").push()
    assert server.process.returncode == 1
    with server:
        assert [sent.tasks for sent in workspace.push().sent] == [4, 4, 4]
        for person in map(server.log_in, ANNOTATORS):
            tasks = person.tasks(link(server, person.email))
            assert len(tasks) == len({task["data"]["text"] for task in tasks}) == 7
            for task in tasks:
                person.answer(task, chose("Fake"))
        backup = Workspace(workspace.backup(tmp_path / "backup"))
        with pytest.raises(ParakhError, match="not answering"):
            crashing_during("Pulling").pull()

    with pytest.raises(ParakhError, match="annotate serve"):
        backup.pull()
    with backup.serve(port=free_port()):
        assert backup.pull().votes == 21
    with server:
        assert workspace.pull().votes == 14
        orphan = server.label_studio
        server.process.kill()
        wait_until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)
    assert [(row["label"], len(workspace.show(row["id"]).votes)) for row in workspace.export()] == [("fake", 3)] * 7
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", server.port))


def holding(folder, content):
    return [path.name for path in folder.rglob("*") if path.is_file() and content in path.read_bytes()]


def test_a_leaver_is_shut_out_and_a_purge_leaves_no_trace_whether_the_server_runs_or_not(workspace):
    folder = workspace.root / "label-studio"
    with Server(workspace) as server:
        desk = Desk(workspace, server)
        for seed, word in enumerate(("quillfeather", "marrowgate")):
            desk.add(word, f"The {word} dam has burst", kind="claim", picture_links=desk.picture(seed))
        desk.add("stays", picture_links=desk.picture(2))
        workspace.curate()
        desk.cite("stays", quillfeather=0.6)
        desk.push()
        pictures = {
            name: desk.person(A).http.get(desk.task(A, name)["data"]["pictures"].split('"')[1]).content
            for name in ("quillfeather", "marrowgate", "stays")
        }
        desk.answer(A, "quillfeather", chose("Fake"), wrote("No quillfeather dam exists"))
        desk.person(B).call(
            "POST", f"tasks/{desk.task(B, 'quillfeather')['id']}/drafts", {"result": [wrote("quillfeather")]}
        )
        desk.person(B).call("GET", f"projects/{project_id(link(server, B))}/export", download_all_tasks=True)
        (vote,) = desk.vote("stays", "Real")
        assert holding(folder, b"quillfeather") and holding(folder, pictures["quillfeather"])

        desk.purge("quillfeather")
        assert holding(folder, b"quillfeather") == holding(folder, pictures["quillfeather"]) == []
        assert (sorted(desk.names(A)), workspace.annotation_status().notes) == (["marrowgate", "stays"], [])

        invitation = desk.person(A).call("GET", "invite")
        desk.configure(annotators=(B, C, RESERVE))
        pulled = desk.push().pulled
        assert (pulled.votes, pulled.notes) == (1, [f"{A} has left the team, and can no longer log in."])
        assert desk.person(A).http.patch(f"/api/annotations/{vote['id']}/", json={"result": []}).status_code == 401
        assert not server.log_in(A).logged_in
        assert desk.person(B).call("GET", "invite") != invitation
        desk.configure()
        desk.serve()
        assert server.log_in(A).is_admitted()

    desk.purge("marrowgate")
    assert holding(folder, b"marrowgate") == holding(folder, pictures["marrowgate"]) == []
    assert holding(folder, pictures["stays"])
    with closing(sqlite3.connect(folder / "label_studio.sqlite3")) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


def test_it_is_closed_to_strangers_and_a_password_can_be_reset(label_studio):
    folder = label_studio.workspace.root / "label-studio"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "access.json")] == [0o700, 0o600]
    with httpx.Client(base_url=label_studio.url, trust_env=False) as stranger:
        csrf = stranger.get("/user/signup/").cookies["csrftoken"]
        form = {"email": "stranger@example.org", "password": "a long password", "csrfmiddlewaretoken": csrf}
        assert stranger.post("/user/signup/", data=form).status_code == 403
    assert label_studio.log_in(A).http.get("/data/local-files/", params={"d": __file__}).status_code == 403

    again = parakh(label_studio.workspace, "annotate", "serve")
    assert (again.returncode, link(label_studio, A) in again.stdout, "password" in again.stdout) == (0, True, False)
    elsewhere = parakh(label_studio.workspace, "annotate", "serve", "--port", port := free_port())
    assert (elsewhere.returncode, f"at {label_studio.url}, and not with --port {port}" in elsewhere.stderr) == (1, True)
    old = label_studio.passwords[A]
    label_studio.passwords[A] = parakh(
        label_studio.workspace, "annotate", "serve", "--reset-password", A
    ).stdout.split()[-1]
    assert label_studio.log_in(A).logged_in
    assert not Person(label_studio.url, A, old).logged_in


def test_an_address_that_will_not_do_is_refused(workspace, site):
    assert (
        "Choose another --host or --port" in parakh(workspace, "annotate", "serve", "--port", site.server_port).stderr
    )
    assert "--public-url" in parakh(workspace, "annotate", "serve", "--host", "0.0.0.0").stderr
    assert "annotate serve" in parakh(workspace, "annotate", "pull").stderr


def test_the_https_recipe_works(workspace, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        pytest.skip("install nginx")
    public = f"https://127.0.0.1:{(port := free_port())}"
    server = Server(workspace, "--public-url", public)
    request = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
    subprocess.run(
        ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    recipe = re.search(
        r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs" / "annotation.md").read_text(), re.DOTALL
    )[1]
    for theirs, ours in {
        "443": f"127.0.0.1:{port}",
        "8080": server.port,
        "/etc/letsencrypt/live/label.example.org": tmp_path,
    }.items():
        recipe = re.sub(rf"(?<=[ :]){theirs}\b", str(ours), recipe)
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} {recipe} }}"
    )
    add_posts(workspace, 1, picture_links=[{"sha256": Corpus(workspace.root).pictures.add(encoded(drawing(1)))}])

    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"])
    try:
        wait_until((tmp_path / "pid").exists)  # written once it listens
        with server:
            assert link(server, A).startswith(public)
            workspace.push()
            person = Person(
                public, A, server.passwords[A], verify=ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
            )
            assert {cookie.name: cookie.secure for cookie in person.http.cookies.jar}["sessionid"]
            assert f"{public}/" in person.http.get(link(server, A)).text
            (task,) = person.tasks(link(server, A))
            picture = task["data"]["pictures"].split('"')[1]
            assert person.http.get(picture).headers["content-type"] == "image/jpeg"
            assert httpx.get(server.url + picture, trust_env=False).status_code == 401
            person.answer(task, chose("Real"))
            assert workspace.pull().votes == 1
    finally:
        proxy.terminate()
        proxy.wait()
