import random
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.reverse_search import EDITS
from parakh import Workspace
from parakh.corpus.runner import Runner
from parakh.curation.enrichment import ocr
from parakh.curation.enrichment.places import places_in
from parakh.curation.enrichment.texts import normalised
from parakh.curation.neural import embedder
from parakh.pipeline import curate
from tests.support.pages import drawing, encoded

NO_MODELS = "[enrich]\ntopics = {}\npicture_text = false"


def enrich(bench):
    with Runner(bench.corpus) as runner:
        return curate(runner, only=["enrich"])[-1]


def add_photo(bench, name, content, **fields):
    link = {"sha256": bench.corpus.pictures.add(content), "url": f"https://example.org/{name}.jpg?a=1&b=2"}
    return bench.add(name, f"A story that is called {name}", picture_links=[link], **fields)


def findings(bench, name):
    return next(iter(bench.items()[name].picture_findings.values()), None)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Rain in New Delhi, Bombay and Tamil Nadu", ["Delhi", "Mumbai", "Tamil Nadu"]),
        ("दिल्ली में और उत्तर प्रदेश के लखनऊ में", ["Delhi", "Uttar Pradesh", "Lucknow"]),
        ("पुण्यात आणि महाराष्ट्रातील मुंबईमध्ये", ["Pune", "Maharashtra", "Mumbai"]),
        ("અમદાવાદમાં અને ગુજરાતના સુરતમાં", ["Ahmedabad", "Gujarat", "Surat"]),
        ("హైదరాబాద్\u200cలో, తెలంగాణకు", ["Hyderabad", "Telangana"]),
        ("किसी भी सूरत में वह असमर्थ हो गया; the goal of Mumbai Indians", []),
    ],
)
def test_places_in_every_script_as_whole_words(text, places):
    assert places_in(text) == places


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The VIDEO is not from 2020 😂 https://example.org @someone", "video not 2020"),
        ("hi", "किसानों को मुफ़्त बिजली नहीं है 🙏", "किसानों मुफ़्त बिजली नहीं"),
        ("hi", "sarkar ne kaha", "सरकार कहा"),
        ("mr", "पाऊस आणि वारा आहे", "पाऊस वारा"),
        ("gu", "વરસાદ અને પવન છે", "વરસાદ પવન"),
        ("te", "వర్షం మరియు గాలి", "వర్షం గాలి"),
    ],
)
def test_the_normalised_form(language, text, expected):
    assert normalised(text, language) == expected


def test_topics_need_no_training_and_the_text_stays(bench, monkeypatch):
    texts = {
        "politics": "विधानसभा चुनाव में विपक्ष ने उम्मीदवारों की सूची जारी की 🙏",
        "health": "मधुमेहाच्या रुग्णांसाठी डॉक्टरांनी नवीन औषध सुचवले",
        "environment": "Rising seas and plastic waste threaten the coral reefs",
        "entertainment": "અભિનેત્રીની નવી ફિલ્મનું ટ્રેલર રિલીઝ થયું",
        "local": "Residents ask the municipality to mend the drains in their lane",
        "other": "The striker scored twice in the cup final",
    }
    for topic, text in texts.items():
        bench.add(topic, text)
    enrich(bench)
    assert {item.topic: item.text for item in bench.items().values()} == texts
    bench.configure('[enrich.topics]\nsport = ["a striker scores in a football final"]')
    enrich(bench)
    assert [item.topic for item in bench.items().values()][-2:] == ["other", "sport"]
    monkeypatch.setattr(embedder, "load_embedder", lambda *_: pytest.fail("a model was loaded"))
    assert enrich(bench).processed == 0


def test_only_the_topic_waits_for_a_model(bench):
    (bench.root / "empty").mkdir()
    bench.configure('[checkpoints]\nembedder = "empty"')
    bench.add("a", "Floods reach the city of Patna")
    assert enrich(bench).pending == 1
    assert (bench.items()["a"].topic, bench.items()["a"].places) == (None, ["Patna"])


def test_exif_findings_and_search_links(bench):
    bench.configure(NO_MODELS)
    for seed, (name, software, taken) in enumerate(
        [
            ("edited", "Adobe Photoshop 24", "2015:04:25 10:00:00"),
            ("plain", "HDR+ 1.0", "2024:02:28 10:00:00"),
            ("unset", "", "0000:00:00 00:00:00"),
        ]
    ):
        exif = Image.Exif()
        exif[0x0131], exif[0x8769] = software, {0x9003: taken}
        add_photo(bench, name, encoded(drawing(seed), exif=exif), published_at="2024-03-01T09:00:00+05:30")
    enrich(bench)
    assert findings(bench, "edited")["notes"] == [
        "The file was saved with Adobe Photoshop 24.",
        "The photo is dated 2015-04-25, 3,233 days before the story.",
    ]
    assert findings(bench, "plain")["notes"] == findings(bench, "unset")["notes"] == []
    links = findings(bench, "plain")["search_links"]
    assert len(links) == 4
    assert all(link.endswith("https%3A%2F%2Fexample.org%2Fplain.jpg%3Fa%3D1%26b%3D2") for link in links)


def test_an_earlier_use_is_found_though_it_arrives_later_and_is_forgotten_when_purged(bench):
    bench.configure(NO_MODELS)
    photo = drawing(1, (480, 360))
    add_photo(
        bench, "new", encoded(ImageOps.mirror(photo.crop((40, 30, 440, 340))), quality=40), published_at="2024-03-01"
    )
    add_photo(bench, "unrelated", encoded(drawing(2)), published_at="2010-01-01")
    enrich(bench)
    assert findings(bench, "new")["earlier_uses"] == []
    old = add_photo(bench, "old", encoded(photo), published_at="2015-04-25")
    enrich(bench)
    assert (findings(bench, "new")["earlier_uses"], findings(bench, "old")["earlier_uses"]) == ([old], [])
    assert findings(bench, "new")["notes"] == ["The photo was used before, first by test on 2015-04-25."]
    Workspace(bench.root).purge(old)
    assert old not in str(bench.items()["new"])
    assert bench.corpus.db.value("SELECT count(*) FROM photo_index") == 2
    enrich(bench)
    assert findings(bench, "new")["notes"] == []


def test_edited_real_photos_are_traced(bench, eval_data):
    bench.configure(NO_MODELS)
    files = sorted((eval_data / "labelled/verite/images").glob("true_*.jpg"))[::15]
    originals = [add_photo(bench, file.stem, file.read_bytes()) for file in files]
    for place, file in enumerate(files):
        add_photo(bench, f"copy {place}", encoded(EDITS[place % len(EDITS)](Image.open(file), random.Random(place))))
    enrich(bench)
    assert [findings(bench, f"copy {place}")["earlier_uses"] for place in range(len(files))] == [[o] for o in originals]


def test_flat_pictures_and_a_shared_banner_are_no_earlier_use(bench):
    bench.configure(NO_MODELS)
    for seed, colour in enumerate(("red", "white")):
        add_photo(bench, colour, encoded(Image.new("RGB", (200, 200), colour)))
        photo = drawing(seed)
        photo.paste(drawing(9).resize((320, 60)), (0, 180))
        add_photo(bench, f"banner on {colour}", encoded(photo))
    enrich(bench)
    assert [findings(bench, name)["earlier_uses"] for name in bench.items()] == [[]] * 4


def poster():
    picture = Image.new("RGB", (700, 200), "white")
    ImageDraw.Draw(picture).text((30, 60), "Free laptops for students", "black", ImageFont.load_default(48))
    return encoded(picture)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="install Tesseract")
def test_text_in_a_picture(bench):
    bench.configure("[enrich]\ntopics = {}")
    add_photo(bench, "photo", encoded(drawing(1)))
    add_photo(bench, "poster", poster())
    enrich(bench)
    assert [findings(bench, name)["text"] for name in bench.items()] == [None, "Free laptops for students"]


def test_without_tesseract_the_curator_is_told(bench, monkeypatch):
    monkeypatch.setattr(ocr, "installed_languages", tuple)
    bench.configure("[enrich]\ntopics = {}")
    add_photo(bench, "poster", poster())
    assert "install Tesseract" in enrich(bench).notes[0]
    assert findings(bench, "poster")["text"] is None
