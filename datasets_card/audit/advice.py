"""What the curator can do about each finding."""

from collections.abc import Iterable

from parakh.corpus.releases import Finding

_MOST_IDS = 200
_ADVICE = {
    "source": "Keep `source` and `url` from models, add sources that hold both classes, and score unseen sources.",
    "language": "Use the `fair` or `balanced` config, or collect the scarce class in each language.",
    "kind": "Use the `fair` config, and collect both classes of each kind.",
    "length": "Use the `fair` config, which matches the classes on length.",
    "date": "Collect both classes from the same period, with `since` and `until`, or lower `max_days` under [balance].",
    "punctuation": "Use the `fair` config, which has no punctuation, and collect both classes in one style.",
    "urls": "Use the `fair` config, which has no links, or remove them before training.",
    "picture": "Collect pictures for both classes, or train on the rows that have one.",
    "picture_content": (
        "Look at some of these pictures. If one class has screenshots, stamps or an outlet's frame, collect both "
        "classes' pictures in the same way, or train without them."
    ),
    "picture_text": (
        "Look at some of these pictures. If they carry a verdict or a fact-checker's name, they are not the ones that "
        "circulated: drop those rows, or give them other pictures."
    ),
    **dict.fromkeys(("text_alone", "picture_alone"), "Run `parakh curate`, which pairs the rows again."),
    "missing": "Keep these fields from models, or fill them for both classes.",
    "words": (
        "Read some rows that hold them. If they are debunks, import those as `factcheck`; if they mark a topic or a "
        "house style, collect the other class on the same topics."
    ),
    "style": "Judge models on the `fair` config. `parakh status` says how large it is, and what to collect for it.",
    "ngrams": "Compare it with the same figure on the `fair` config.",
    "story_crossing": "Only official splits do this. Import without --keep-splits, or leave these rows unscored.",
    "picture_crossing": (
        "Logos and stock pictures may do so harmlessly. If these are the stories' own photos, import without "
        "--keep-splits, or raise `stock_picture_stories` under [dedup]."
    ),
    "meaning": "Install the `models` extra, and run `parakh curate`.",
    "conflicts": "`parakh status` lists them. Settle each with `parakh override`, or by annotation.",
    "duplicates": "Scores that others report on this data with its copies are too high, so do not compare with them.",
    "too_few": "Collect more stories of each class before trusting any score.",
}


def finding(
    check: str, observed: str, ids: Iterable[str] = (), serious: bool = False, fields: Iterable[str] = ()
) -> Finding:
    all_ids = list(ids)
    return Finding(
        check=check,
        severity="serious" if serious else "note",
        message=f"{observed} {_ADVICE[check]}",
        advice=_ADVICE[check],
        fields=list(fields),
        ids=all_ids[:_MOST_IDS],
        all_ids=all_ids,
    )
