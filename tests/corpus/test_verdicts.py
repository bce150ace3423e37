import csv
import gzip
from typing import get_args

import pytest

from parakh.corpus.languages import known_languages
from parakh.corpus.verdicts import Verdict, label_of, read_verdict

RATINGS = {
    "true": ["TRUE", "✅ Correct", "यह दावा सही है", "खरे", "સાચું", "నిజం"],
    "mostly_true": ["Mostly-True", "mostly_true", "ज़्यादातर सच"],
    "mixed": ["Half true", "Partly\xa0False", "False / Half true", "Not entirely true", "आधा सच", "సగం నిజం"],
    "misleading": [
        "Misleading / Partly False",
        "– Missing Context",
        "False Context/False",
        "Missing context. The video is from 2019.",
        "दिशाभूल",
    ],
    "mostly_false": ["Mostly false", "મોટે ભાગે ખોટું"],
    "false": [
        *("- False", "Pants on Fire!", "Altered Photo/Video", "Our rating: False", "Fake news", "ग़लत दावा", "चूक"),
        *("Not true", "सच नहीं है", "हे खरे नाही", "આ દાવો સાચો નથી", "నిజం కాదు", "ఫేక్\u200c"),
    ],
    "satire": ["Satire", "False / Satire", "व्यंग्य"],
    "unproven": ["Not proven", "No evidence", "पुष्टि नहीं"],
    None: [
        *("", "1", "undefined", "Other", "Video", "Real video", "True video", "https://example.org/false"),
        *("Not false", "झूठ नहीं", "Not not true", "Not mostly true", "Not misleading", "ఫేక్ కాదు"),
        *("True/False", "True?", "Fake: no", "Fake news: true", "True. But the figure is ten years old."),
        *("It is false to say that the report is false", "False, says the minister, but he is wrong"),
    ],
}


@pytest.mark.parametrize(("rating", "verdict"), [(each, verdict) for verdict in RATINGS for each in RATINGS[verdict]])
def test_ratings(rating, verdict):
    assert read_verdict(rating) == verdict


def test_labels():
    labels = [label_of(verdict) for verdict in get_args(Verdict)]
    assert labels == ["real", "real", None, "fake", "fake", "fake", None, None]


def test_every_language_names_every_verdict_and_no_two_disagree():
    for language in known_languages().values():
        assert set(language.ratings.names) == set(get_args(Verdict))
        for verdict, names in language.ratings.names.items():
            assert {name: read_verdict(name) for name in names} == dict.fromkeys(names, verdict)


def test_real_ratings_are_understood(eval_data):
    ratings = []
    for path in (eval_data / "labelled/factcheck-claims-gu-mr-hi").iterdir():
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            ratings += [row["rating"] for row in csv.DictReader(file) if row["rating"]]
    assert sum(read_verdict(rating) is not None for rating in ratings) / len(ratings) >= 0.95
    real = {rating for rating in ratings if label_of(read_verdict(rating)) == "real"}
    assert real == {"True", "Mostly true"}
