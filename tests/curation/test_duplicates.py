import csv
import random
import signal
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

from parakh.corpus.text import normalise
from parakh.curation.duplicates import reader
from parakh.curation.duplicates.candidates import close_pairs
from parakh.curation.duplicates.step import Deduplicate

SYLLABLES = [consonant + vowel for consonant in "कगचजतदनपबमयरलवसह" for vowel in ("", "ा", "ि", "ी", "ु", "े", "ो")]
PHOTO, SAME_PHOTO_RESAVED, OTHER_PHOTO = "d1c3a5960f78e21b", "d1c3a5960f78e2d8", "2e9c4b71f0a3865d"
CLAIM = "सरकार ने सभी किसानों को मुफ़्त बिजली देने का ऐलान किया"
both_methods = pytest.mark.parametrize("method", ["minhash", "simhash"])


def prose(seed, length=200):
    """Words of an invented language in Devanagari; texts from different seeds have next to none in common."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(length))


def reworded(text, seed, changes=3):
    words, chance = text.split(), random.Random(seed)
    for new in prose(f"edit {seed}", changes).split():
        words[chance.randrange(len(words))] = new
    return " ".join(words)


def put(bench, layer, name, findings):
    bench.corpus.store.save(layer, {bench.items()[name].number: findings})


def add_with_photo(bench, name, text, phash, sha256="0" * 64, **fields):
    id_ = bench.add(name, text, **fields)
    number = bench.corpus.store.numbers([id_])[id_]
    bench.corpus.store.save("images", {number: {"images": [{"phash": phash, "sha256": sha256}]}})


def dedup(bench):
    """Each dropped copy with its original, and the other links."""
    bench.run(Deduplicate)
    items = bench.items()
    by_id, by_number = ({getattr(item, key): name for name, item in items.items()} for key in ("id", "number"))
    copies = {name: by_id[item.duplicate_of] for name, item in items.items() if item.reason == "duplicate"}
    links = {(by_number[one], by_number[other], kind) for one, other, kind, _ in bench.corpus.links.of(by_number)}
    assert {later: earlier for earlier, later, kind in links if kind == "duplicate"} == copies
    return copies, {link for link in links if link[2] != "duplicate"}


def test_an_empty_corpus_and_texts_without_words(bench):
    assert dedup(bench) == ({}, set())
    for name, text in enumerate(["", "🙏🙏", "https://example.org/a", "https://example.org/b"]):
        bench.add(str(name), text)
    assert dedup(bench) == ({}, set())


@both_methods
def test_the_earlier_of_two_copies_stays(bench, method):
    bench.configure(f'[dedup]\nmethod = "{method}"')
    bench.add("first", prose(1), kind="article", title="एक शीर्षक")
    bench.add("unrelated", prose(2), kind="article")
    bench.add("retitled", prose(1), kind="article", title="दूसरा नाम")
    bench.add("wire", f"(PTI) {prose(1)} {prose(3, 4)}", kind="article")
    assert dedup(bench) == ({"retitled": "first", "wire": "first"}, set())


def test_trimmed_and_reworded_articles_are_copies(bench):
    bench.add("first", f"{prose(1, 160)} 45 {prose(2, 40)}", kind="article")
    bench.add("trimmed", prose(1, 160), kind="article")
    bench.add("reworded", reworded(bench.items()["first"].text, 1, 6), kind="article")
    assert dedup(bench)[0] == {"trimmed": "first", "reworded": "first"}


def test_spelling_punctuation_and_links_make_no_difference(bench):
    bench.add("first", "ఆన్\u200cలైన్ లో 1,500 మంది PM ను చూశారు. https://t.co/a")
    bench.add("second", "ఆన్లైన్ లో ౧౫౦౦ మంది pm ను చూశారు!! 🙏 https://t.co/b")
    assert dedup(bench)[0] == {"second": "first"}


def test_briefs_under_one_footer_are_not_copies(bench):
    for seed in range(5):
        bench.add(str(seed), f"{prose(seed, 70)} {prose('footer', 90)}", kind="article")
    assert dedup(bench) == ({}, set())


@pytest.mark.parametrize(("one", "other"), [("12 और 40", "13 और 40"), ("12 और 40", "40 और 12"), ("2.5", "25")])
def test_other_figures_make_another_text_of_the_same_story(bench, one, other):
    bench.add("monday", f"{prose(1)} {one} {prose(2)}", kind="article")
    bench.add("tuesday", f"{prose(1)} {other} {prose(2)}", kind="article")
    assert dedup(bench) == ({}, {("monday", "tuesday", "similar")})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CLAIM, CLAIM.replace("ऐलान किया", "ऐलान नहीं किया")),
        ("बैंक कल बंद रहेंगे", "बैंक कुल बंद रहेंगे"),
        ("Flood kills 5 in Navapur", "Flood kills 50 in Navapur"),
        (prose(1), reworded(prose(1), 1, 1)),
    ],
)
def test_claims_that_differ_at_all_are_linked_and_kept(bench, one, other):
    bench.add("one", one, kind="claim")
    bench.add("other", other, kind="claim")
    assert dedup(bench) == ({}, {("one", "other", "similar")})


def test_small_changes_do_not_add_up_to_a_dropped_text(bench):
    text = prose(0)
    for step in range(12):
        bench.add(str(step), text := reworded(text, step, 6), kind="article")
    copies, _ = dedup(bench)
    assert copies["1"] == "0"
    assert copies.get("11") != "0"
    assert not copies.keys() & set(copies.values())


@both_methods
def test_a_word_repeated_hundreds_of_times(bench, method):
    bench.configure(f'[dedup]\nmethod = "{method}"')
    bench.add("first", "fake " * 300, kind="article")
    bench.add("second", "fake " * 301, kind="article")
    assert dedup(bench)[0] == {"second": "first"}


def test_hashes_keep_all_64_bits(bench):
    add_with_photo(bench, "one", prose(1), f"{2**63 + 1:x}")
    add_with_photo(bench, "other", prose(2), "1")
    bench.configure("[dedup]\nphoto_distance = 0")
    assert dedup(bench)[1] == set()
    bench.configure("[dedup]\nphoto_distance = 1")
    assert dedup(bench)[1] == {("one", "other", "photo")}


def test_close_hashes_are_found_wherever_their_bits_differ():
    chance = random.Random(1)
    originals = [chance.getrandbits(64) for _ in range(300)]
    changed = [
        value ^ sum(1 << bit for bit in chance.sample(range(64), 9 + n % 2)) for n, value in enumerate(originals)
    ]
    assert close_pairs(np.array(originals + changed, np.uint64), 9).tolist() == [[n, n + 300] for n in range(0, 300, 2)]


def test_copies_with_different_labels_are_a_conflict(bench):
    for name, label in [("fake", "fake"), ("real", "real"), ("real again", "real"), ("unlabelled", None)]:
        bench.add(name, CLAIM, given_label=label)
    assert dedup(bench) == ({"real again": "real", "unlabelled": "fake"}, {("fake", "real", "conflict")})


def test_a_verdict_without_a_label_conflicts_too(bench):
    bench.add("false", CLAIM, kind="claim", rating="False")
    bench.add("mixed", CLAIM, kind="claim", rating="Half true")
    assert dedup(bench) == ({}, {("false", "mixed", "conflict")})


def test_an_unlabelled_original_does_not_swallow_a_label(bench):
    bench.add("unlabelled", CLAIM)
    bench.add("labelled", CLAIM, given_label="fake")
    assert dedup(bench) == ({}, {("unlabelled", "labelled", "copy")})


def test_a_factcheck_is_a_copy_only_of_a_factcheck(bench):
    for name, kind in [("check", "factcheck"), ("article", "article"), ("check again", "factcheck")]:
        bench.add(name, prose(1), kind=kind)
    assert dedup(bench)[0] == {"check again": "check"}


def test_claims_share_their_page_without_being_copies(bench):
    page = {"url": "https://check.example/roundup", "canonical_url": "https://check.example/roundup"}
    bench.add("page", prose(1), kind="factcheck", **page)
    bench.add("one", CLAIM, kind="claim", **page)
    bench.add("other", prose(2, 10), kind="claim", **page)
    assert dedup(bench)[0] == {}


def test_one_canonical_url_joins_versions_that_differ_more(bench):
    bench.add("full", prose(1, 400), kind="article", url="https://www.news.example/story/")
    bench.add("amp", f"{prose(1, 70)} {prose(2, 20)}", kind="article", canonical_url="http://news.example/story")
    assert dedup(bench)[0] == {"amp": "full"}


@pytest.mark.parametrize(("path", "pages", "footer"), [("/", 2, 120), ("/news", 2, 20), ("/news", 30, 120)])
def test_a_site_with_one_canonical_url_keeps_its_pages(bench, path, pages, footer):
    for seed in range(pages):
        text = f"{prose(seed, 100)} {prose('footer', footer)}"
        bench.add(str(seed), text, kind="article", canonical_url=f"https://news.example{path}")
    assert dedup(bench)[0] == {}


def test_official_splits_keep_every_row(bench):
    bench.add("train", CLAIM, given_split="train")
    bench.add("test", CLAIM, given_split="test")
    assert dedup(bench) == ({}, {("train", "test", "copy")})


def test_the_curator_overrules_the_step(bench):
    for name in "abc":
        bench.add(name, CLAIM)
    assert dedup(bench)[0] == {"b": "a", "c": "a"}
    put(bench, "override", "c", {"keep": True})
    assert dedup(bench) == ({"b": "a"}, {("a", "c", "copy")})
    put(bench, "override", "a", {"drop": "spam"})
    assert dedup(bench) == ({}, {("b", "c", "copy")})


def test_a_changed_original_frees_its_copies(bench):
    bench.add("first", prose(1), kind="article")
    bench.add("second", reworded(prose(1), 1), kind="article")
    assert dedup(bench)[0] == {"second": "first"}
    bench.add("first", prose(2), kind="article")
    assert dedup(bench) == ({}, set())


def test_one_caption_with_two_pictures(bench):
    add_with_photo(bench, "first", CLAIM, PHOTO)
    add_with_photo(bench, "other picture", CLAIM, OTHER_PHOTO)
    add_with_photo(bench, "resaved", CLAIM, SAME_PHOTO_RESAVED)
    assert dedup(bench) == ({"resaved": "first"}, {("first", "other picture", "copy")})


def test_one_photo_links_two_captions_but_a_flat_picture_does_not(bench):
    for name, phash in [("a", PHOTO), ("b", SAME_PHOTO_RESAVED), ("c", OTHER_PHOTO), ("d", None), ("e", None)]:
        add_with_photo(bench, name, prose(name, 12), phash)
    assert dedup(bench) == ({}, {("a", "b", "photo")})


def test_a_picture_stops_linking_once_it_proves_to_be_a_logo(bench):
    for seed in range(12):
        add_with_photo(bench, str(seed), prose(seed), PHOTO, kind="article")
        if seed == 1:
            assert dedup(bench)[1] == {("0", "1", "photo")}
    assert dedup(bench)[1] == set()


def test_a_viral_photo_links_all_its_posts(bench, eval_data):
    posts = defaultdict(list)
    with (eval_data / "labelled/mediaeval2016/testset/posts_groundtruth.txt").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            posts[row["image_id"]].append(normalise(row["post_text"]))
    viral = max(posts.values(), key=len)
    for number, text in enumerate(viral):
        add_with_photo(bench, str(number), text, PHOTO)
    copies, links = dedup(bench)
    assert len(viral) > 100
    assert {later for _, later, kind in links if kind == "photo"} == bench.items().keys() - copies.keys() - {"0"}


def mixed_corpus():
    chance = random.Random(2)
    for number in range(600):
        story = chance.randrange(150)
        text = reworded(prose(story, 12 if story % 3 else 150), number, chance.choice([0, 0, 1, 4, 12]))
        yield str(number), f"{text} {chance.choice([1, 1, 1, 2])}", chance.choice([None, "fake", "fake", "real"])


def fill(bench, rows):
    for name, text, label in rows:
        bench.add(name, text, given_label=label)


@pytest.fixture
def undisturbed(bench, tmp_path):
    other = type(bench)(tmp_path / "undisturbed")
    fill(other, mixed_corpus())
    copies, links = dedup(other)
    assert copies and links
    return copies, links


def test_several_runs_give_what_one_gives(bench, undisturbed):
    rows = list(mixed_corpus())
    for start in range(0, len(rows), 130):
        fill(bench, rows[start : start + 130])
        result = dedup(bench)
    assert result == undisturbed
    assert bench.run(Deduplicate)[0].processed == 0


KILLED_RUN = """
import itertools, os, pathlib, sys
from parakh.corpus.database import Database
from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Runner
from parakh.curation.duplicates.step import Deduplicate

write, calls = Database.execute_many, itertools.count(1)
def write_and_die(database, sql, rows):
    write(database, sql, rows)
    if sys.argv[2] in sql and next(calls) == 2:
        os.kill(os.getpid(), 9)
Database.execute_many = write_and_die
corpus = Corpus(pathlib.Path(sys.argv[1]))
Deduplicate(corpus).run(Runner(corpus))
"""


@pytest.mark.parametrize("statement", ["INSERT INTO sketches", "REPLACE INTO comparisons", "links"])
def test_a_killed_run_is_finished_by_the_next(bench, undisturbed, statement, pytestconfig):
    fill(bench, mixed_corpus())
    killed = subprocess.run([sys.executable, "-c", KILLED_RUN, bench.root, statement], cwd=pytestconfig.rootpath)
    assert killed.returncode == -signal.SIGKILL
    assert dedup(bench) == undisturbed


@pytest.fixture
def comparisons(monkeypatch):
    made, compare = [], reader.compare
    monkeypatch.setattr(reader, "compare", lambda *texts: made.append(None) or compare(*texts))
    return made


@both_methods
def test_a_flood_of_copies_takes_a_few_comparisons_each(bench, comparisons, method):
    bench.configure(f'[dedup]\nmethod = "{method}"')
    text = prose(1, 100)
    for number in range(1000):
        bench.add(str(number), reworded(text, number, number % 2), kind="article")
    copies = dedup(bench)[0]
    # An invented word may happen to be a negation.
    assert (set(copies.values()), len(copies) >= 995) == ({"0"}, True)
    assert len(comparisons) < 3000


def test_a_copy_is_found_among_hundreds_of_bulletins(bench, comparisons):
    for day in range(300):
        bench.add(str(day), f"{prose(1, 50)} {day} {prose(2, 50)}", kind="article")
    dedup(bench)
    comparisons.clear()
    bench.add("copy", f"(PTI) {bench.items()['170'].text}", kind="article")
    assert dedup(bench)[0] == {"copy": "170"}
    assert len(comparisons) < 20


@pytest.mark.parametrize("length", [0, 200])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the bridge is safe for buses", "the bridge is not safe for buses"),
        ("the tonic cures a cough", "the tonic doesn't cure a cough"),
        ("there is proof of it", "there is no proof of it"),
        ("the toll is legal today", "the toll is illegal today"),
        ("it fell to 5 degrees", "it fell to -5 degrees"),
        ("five people were saved", "ten people were saved"),
        ("a fine of 5 lakh rupees", "a fine of 5 crore rupees"),
        ("इसमें इक्कीस करोड़ लगे", "इसमें तेईस करोड़ लगे"),
        ("पुल सुरक्षित है", "पुल सुरक्षित नहीं है"),
        ("the ferry runs ✅", "the ferry runs ❌"),
    ],
)
def test_texts_that_differ_in_a_negation_a_sign_or_a_number_word_are_not_copies(bench, length, one, other):
    for text in (one, other):
        bench.add(text, f"{prose(1, length)} {text} {prose(2, length)}", kind="article")
    assert dedup(bench)[0] == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("गाँव में ज़रूर सम्पर्क बन्द रहेगा", "गांव में जरूर संपर्क बंद रहेगा"),
        ("दुसर्\u200dया दिवशी शाळा बंद", "दुसऱ्या दिवशी शाळा बंद"),
        ("the ferry doesn't run today", "the ferry does not run today"),
    ],
)
def test_two_spellings_of_one_text_are_copies(bench, one, other):
    for text in (one, other):
        bench.add(text, normalise(text))
    assert dedup(bench)[0] == {other: one}
