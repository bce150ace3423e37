"""What is purged or taken down leaves a server that is somebody else's. test_server.py has the workspace's own."""

import json

from tests.support.released import WITHOUT_MODELS
from tests.support.studio import ANNOTATORS

A = ANNOTATORS[0]


def test_a_purged_item_leaves_at_the_next_contact_and_the_curator_is_told(desk):
    desk.add("gone", "The quillfeather dam has burst", kind="claim", picture_links=desk.picture(1))
    desk.add("quoting")
    desk.add("removed")
    desk.workspace.curate()
    desk.cite("quoting", gone=0.6)
    desk.push()
    address = desk.task(A, "gone")["data"]["pictures"].split('"')[1]
    assert desk.person(A).http.get(address).content[:2] == b"\xff\xd8"
    desk.vote("gone", "Fake")
    desk.vote("quoting", "Real")
    desk.vote("removed", "Real")
    desk.purge("gone")
    desk.give("removed", "override", drop="taken_down")
    assert f"{desk.server.url} has yet to delete" in desk.workspace.annotation_status().notes[0]

    pushed = desk.push()
    assert (pushed.pulled.votes, address.removeprefix("/data/") in pushed.pulled.notes[0]) == (2, True)
    assert [desk.names(email) for email in ANNOTATORS] == [[], ["quoting"], ["quoting"]]
    assert "quillfeather" not in json.dumps([desk.tasks(email) for email in ANNOTATORS])
    assert not desk.person(A).http.get(address).is_success
    assert desk.workspace.annotation_status().notes == []


def test_a_spot_check_goes_with_the_item_whose_picture_it_shows(desk):
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\nper_item = 1\npictures = []")
    for seed, name in enumerate(("donor", "stays")):
        desk.add(name, picture_links=desk.picture(seed), given_label="real", given_split="train")
    desk.workspace.curate(only=["augment"])
    assert desk.push("spot-checks").questions == {"spot-checks": 4}
    desk.purge("donor")
    assert desk.push("spot-checks").sent == []
    (task,) = (task for key in desk.links for task in desk.tasks(*key))
    assert desk.person(A).http.get(task["data"]["pictures"].split('"')[1]).is_success
    status = desk.workspace.annotation_status()
    assert (sum(status.queues["spot-checks"].open_tasks.values()), status.stuck) == (1, [])
