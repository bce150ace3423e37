"""What to do about each finding."""

ADVICE = {
    "source": "Keep `source` and `url` from models, add sources that hold both classes, and score unseen sources.",
    "language": "Use the `balanced` config, or collect the scarce class in each language.",
    "kind": "Train on `statement` or use the `balanced` config, and collect both classes of each kind.",
    "length": "Use the `balanced` config, which matches the classes on length.",
    "date": "Collect both classes from the same period, with `since` and `until`, or lower `max_days` under [balance].",
    "punctuation": "Train on `statement`, which has one rule for closing marks, and collect both classes in one style.",
    "urls": "Remove links before training, and report scores without them.",
    "picture": "Collect pictures for both classes, or train on the rows that have one.",
    "missing": "Keep these fields from models, or fill them for both classes.",
    "words": (
        "Read some rows that hold them. If they are debunks, import those as `factcheck`; if they mark a topic or a "
        "house style, collect the other class on the same topics."
    ),
    "story_crossing": "Only official splits do this. Import without --keep-splits, or leave these rows unscored.",
    "picture_crossing": (
        "Logos and stock pictures may do so harmlessly. If these are the stories' own photos, import without "
        "--keep-splits, or raise `stock_picture_stories` under [dedup]."
    ),
    "conflicts": "`parakh status` lists them. Settle each with `parakh override`, or by annotation.",
    "duplicates": "Scores that others report on this data with its copies are too high, so do not compare with them.",
    "too_few": "Collect more stories of each class before trusting any score.",
}
