import csv

import pytest

from parakh.curation.clean import statement
from tests.support.pages import prose


def curated(workspace, tmp_path, header, rows, **options):
    with (path := tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    workspace.import_files(path, source="table", **options)
    notes = [note for report in workspace.curate() for note in report.notes]
    return list(workspace.export()), notes


def test_a_claim_is_cut_out_and_what_is_no_claim_is_held_back(workspace, tmp_path):
    cases = [
        ("Claimनदीवरील नवा पूल उद्या बंद राहणार आहे.Factअसा कोणताही निर्णय झालेला नाही.", None, False),
        ("Claim: The ferry now costs nothing.\nFact: The fare is as it was.", None, False),
        ("दावा: सभी स्कूल कल बंद रहेंगे। सच: ऐसा कोई आदेश नहीं है।", None, False),
        ("The fact that the dam has cracked is being hidden", None, False),
        ("Fake notes of 200 rupees do not work in any machine", None, False),
        ("આ વીડિયો ગઈકાલે તૂટેલા પુલનો છે", None, True),
        ("(This story first appeared in our Tamil edition.)", "not_a_claim", False),
        ("Old photo of a flood is shared as last week's", "debunk", True),
        ("मुफ्त राशन वाला यह मैसेज पूरी तरह फर्जी है", "debunk", False),
        ("The claim that the mayor sold the town's only lake to a hotel is false", "debunk", False),
        ("No, the town has not banned bicycles", "debunk", False),
    ]
    rows, _ = curated(workspace, tmp_path, ("claim", "rating"), [(text, "False") for text, _, _ in cases])
    assert [(row["reason"], row["about_media"]) for row in rows] == [case[1:] for case in cases]
    assert [row["text"] for row in rows[:4]] == [
        "नदीवरील नवा पूल उद्या बंद राहणार आहे.",
        "The ferry now costs nothing.",
        "सभी स्कूल कल बंद रहेंगे।",
        cases[3][0],
    ]
    assert workspace.override(rows[-1]["id"], keep=True, reason="It is what circulated")["status"] == "kept"


DEBUNKS = [
    *(f"This viral video of the {thing} is old and unrelated" for thing in ("flood", "rally", "fire", "storm")),
    "The mayor did not say that the lake will be sold",
    "Did a tiger walk through the market? Here is what happened",
]


def test_a_table_whose_fakes_are_debunks_is_caught_and_its_real_rows_stay_whole(workspace, tmp_path):
    real = "Claim: The ferry now costs nothing. Fact: The fare is as it was."
    rows, notes = curated(workspace, tmp_path, ("text", "label"), [(real, "real"), *((t, "fake") for t in DEBUNKS)])
    assert (rows[0]["text"], [row["reason"] for row in rows]) == (real, [None, *["debunk"] * 6])
    assert "6 of the 6 fake rows of table read like debunks, and are held back." in notes


@pytest.mark.parametrize(("debunks", "reason"), [(12, "debunk"), (2, None)])
def test_among_claims_that_are_mostly_headlines_of_fact_checks_a_denial_is_one_too(
    workspace, tmp_path, debunks, reason
):
    texts = [*DEBUNKS[-2:], *(f"No, {prose(n, 20)}" if n < debunks else prose(n, 20) for n in range(22))]
    rows, _ = curated(workspace, tmp_path, ("claim", "rating"), [(text, "False") for text in texts])
    assert [row["reason"] for row in (*rows[:3], rows[-1])] == [reason, reason, "debunk", None]


def test_a_rumour_that_calls_something_fake_stays_among_other_rumours(workspace, tmp_path):
    texts = [DEBUNKS[0], DEBUNKS[-2], *(prose(number, 20) for number in range(12))]
    rows, _ = curated(workspace, tmp_path, ("text", "label"), [(text, "fake") for text in texts])
    assert {row["reason"] for row in rows} == {None}


def test_official_splits_keep_every_row(workspace, tmp_path):
    table = [(text, "fake", "train") for text in DEBUNKS]
    rows, _ = curated(workspace, tmp_path, ("text", "label", "split"), table, keep_splits=True)
    assert {row["reason"] for row in rows} == {None}


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Ferry News: नई नाव कल से चलेगी", "नई नाव कल से चलेगी"),
        ("Budget 2031: बस का किराया आधा होगा | Latest Updates", "बस का किराया आधा होगा"),
        ("Watch: Herons return to the marsh - Velmora Times", "Herons return to the marsh"),
        ("Tara Venkat: The bridge will open in May", None),
        ("Tara Venkat: पुल मई में खुलेगा", None),
        ("पुल मई में खुलेगा - तारा वेंकट", None),
        ("पुल कल रात गिर गया | कोई घायल नहीं", None),
        ("The news at 9:30 was late again", None),
    ],
)
def test_a_statement_loses_sections_and_outlets_and_keeps_its_speaker(headline, expected):
    assert statement("article", headline, "") == (expected or headline)
