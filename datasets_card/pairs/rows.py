"""The two rows of a pair, cut down so that what one lacks cannot tell them apart."""

from random import Random

from parakh.corpus.item import item_id
from parakh.corpus.plain import plain_form
from parakh.corpus.rows import Row
from parakh.datasets_card.pairs.matching import IF_BOTH_HAVE, Candidate


def balanced_row(row: Row, own: Candidate, partner: Candidate, both_whole: bool, seed: int) -> Row:
    """The statement, with what its partner is released with too."""
    row = _paired(row, own, partner, both_whole)
    if own.copy:
        id_ = item_id(row["id"], "word_swap", str(own.copy))
        row |= {"id": id_, "variant_of": row["id"], "augmentation": "word_swap", "seed": seed + own.copy}
    return row | statement_fields("balanced", row, row["statement"])


def fair_row(row: Row, own: Candidate, partner: Candidate, both_whole: bool) -> Row:
    """The statement in plain form. Nothing stays that the pair was not matched on, but for where it came from."""
    unmatched = dict.fromkeys(("published_at", "author", "social", "external_id", "code_mixed", "extra"))
    row = _paired(row, own, partner, both_whole) | unmatched | {"evidence": []}
    return row | statement_fields("fair", row, row["statement"])


def statement_fields(config: str, row: Row, statement: str | None) -> Row:
    """In a copy two neighbouring words change places, so that no word is lost or added."""
    if statement and config == "fair":
        statement = plain_form(statement)
    elif statement and row["variant_of"]:
        tokens = statement.split(" ")
        if places := [at for at in range(len(tokens) - 1) if not any(map(str.isdigit, tokens[at] + tokens[at + 1]))]:
            Random(row["variant_of"]).shuffle(places)
            at = places[row["seed"] % len(places)]
            statement = " ".join([*tokens[:at], tokens[at + 1], tokens[at], *tokens[at + 2 :]])
    return {"text": statement, "statement": statement}


def _paired(row: Row, own: Candidate, partner: Candidate, both_whole: bool) -> Row:
    pair = item_id(*sorted(f"{one.id} {one.copy}" for one in (own, partner)))
    row = row | {"pair": pair, "title": None, "places": [], "about_media": None}
    for bit, name in enumerate(IF_BOTH_HAVE):
        if not (partner.has >> bit & 1 and (both_whole or name == "published_at")):
            row[name] = [] if name == "images" else None
    return row if row["kind"] == partner.kind else row | {"kind": "statement"}
