"""A later release reuses what an earlier one worked out, but never where that has changed."""

from parakh.datasets_card import found_details
from parakh.datasets_card.audit import stored_guesses
from tests.support.released import add, add_many, read


def counted(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


def texts(release):
    return {row["external_id"]: row["text"] for row in read(release.path)}


def test_a_text_is_searched_again_only_when_it_or_the_rules_change(workspace, monkeypatch):
    searched = counted(monkeypatch, found_details, "details")
    add(workspace, "a", "fake", text="Call 98765 43210 for a free gas cylinder today")
    add(workspace, "b", "real", text="The city will get a new bridge by next June")
    first = workspace.release("1")
    assert texts(first)["a"] == "Call [PHONE] for a free gas cylinder today"

    searched.clear()
    second = workspace.release("2")
    assert (searched, texts(second), second.personal_details) == ([], texts(first), {"phone": 1})

    add(workspace, "b", "real", text="Write to help@bridge.example about the new bridge")
    assert texts(workspace.release("3"))["b"] == "Write to [EMAIL] about the new bridge"
    assert searched == [("Write to help@bridge.example about the new bridge",)]

    monkeypatch.setattr(found_details, "_rules_digest", lambda: "newer")
    workspace.release("4")
    assert len(searched) == 3


def test_a_large_config_is_probed_afresh_once_more_than_a_little_of_it_is_new(workspace, monkeypatch):
    def style():
        return next(one.balanced_accuracy for one in workspace.audit().shortcuts if one.check == "style")

    monkeypatch.setattr(stored_guesses, "_LARGE", 100)
    guessed = counted(monkeypatch, stored_guesses, "guess")
    add_many(workspace, range(200))
    first = style()
    guessed.clear()
    assert style() == first
    add_many(workspace, range(200, 202))
    assert abs(style() - first) < 0.02
    assert 202 not in [len(rows) for rows, _ in guessed]
    add_many(workspace, range(202, 220))
    style()
    assert 220 in [len(rows) for rows, _ in guessed]
