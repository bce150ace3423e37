"""The packaged languages beyond the default five, and a workspace's own."""

import pytest

from parakh import ParakhError
from parakh.corpus.dates import parse_time
from parakh.corpus.languages import known_languages, read_languages, use_languages
from parakh.corpus.personal.finder import without_details
from parakh.corpus.verdicts import read_verdict
from parakh.curation.enrichment.places import places_in
from parakh.curation.variants.attacks import attack
from parakh.curation.wording import phrases
from tests.support.released import add
from tests.support.workspaces import configure

SENTENCES = {
    "bn": ("কলকাতায় আগামীকাল সব ব্যাংক বন্ধ থাকবে বলে জানিয়েছে সরকার", "কলকাতায় কোনো ব্যাংক বন্ধ হয়নি", "Kolkata"),
    "ta": ("சென்னையில் நாளை அனைத்து வங்கிகளும் மூடப்படும் என்று அரசு அறிவித்தது", "வங்கிகள் மூடப்படவில்லை", "Chennai"),
    "ml": ("കേരളത്തിൽ നാളെ എല്ലാ ബാങ്കുകളും അടച്ചിടുമെന്ന് സർക്കാർ അറിയിച്ചു", "ബാങ്കുകൾ അടച്ചിട്ടില്ല", "Kerala"),
    "ur": ("حکومت نے کہا ہے کہ کل دہلی میں تمام بینک بند رہیں گے", "بینک بند نہیں ہوئے", "Delhi"),
}


@pytest.fixture(autouse=True)
def only_packaged_languages_afterwards():
    yield
    use_languages({})


@pytest.mark.parametrize("written", ["১৫ মার্চ ২০২৪", "மார்ச் 15, 2024", "2024 മാർച്ച് 15", "۱۵ مارچ، ۲۰۲۴ء"])
def test_dates(written):
    assert parse_time(written) == "2024-03-15"


@pytest.mark.parametrize(
    ("verdict", "ratings"),
    [
        ("false", ["দাবিটি মিথ্যা", "தவறான செய்தி", "വ്യാജം", "یہ دعویٰ غلط ہے"]),
        ("misleading", ["বিভ্রান্তিকর", "தவறாக வழிநடத்தும்", "തെറ്റിദ്ധരിപ്പിക്കുന്നത്", "گمراہ کن"]),
        ("true", ["সত্য", "உண்மை", "ശരി", "درست"]),
    ],
)
def test_ratings(verdict, ratings):
    assert list(map(read_verdict, ratings)) == [verdict] * 4


@pytest.mark.parametrize("language", SENTENCES)
def test_negations_places_and_attacks(language):
    plain, negated, place = SENTENCES[language]
    assert [bool(phrases("negations", language).found_in(text)) for text in (plain, negated)] == [False, True]
    assert places_in(plain) == [place]
    assert all(attack(name, plain, 1) != plain for name in ("lookalikes", "invisible", "misspellings"))


@pytest.mark.parametrize(
    ("contact", "amount"),
    [
        ("ফোন ৯৮৭৬৫ ৪৩২১০", "9876543210 টাকা"),
        ("அழைக்கவும் 98765 43210", "ரூ. 9876543210"),
        ("വിളിക്കുക ൯൮൭൬൫൪൩൨൧൦", "9876543210 രൂപ"),
        ("رابطہ ۹۸۷۶۵۴۳۲۱۰", "9876543210 روپے"),
    ],
)
def test_scrubbing(contact, amount):
    assert (without_details(contact).split()[0], without_details(amount)) == (contact.split()[0], amount)
    assert not any(map(str.isdigit, without_details(contact)))


def test_they_are_kept_when_the_settings_name_them(workspace):
    for language, (text, _, _) in SENTENCES.items():
        add(workspace, language, "fake", text)
    workspace.curate()
    assert {row["reason"] for row in workspace.export()} == {"language"}
    configure(workspace, settings='languages = ["bn", "ta", "ml", "ur"]')
    workspace.curate()
    assert [(row["language"], row["status"]) for row in workspace.export()] == [(code, "kept") for code in SENTENCES]


def write(folder, path, text):
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_text(text, encoding="utf-8")


def test_a_folder_adds_to_a_packaged_language_until_another_workspace_is_used(tmp_path):
    write(tmp_path, "hi/language.toml", '[ratings.names]\nfalse = ["सरासर बकवास"]')
    assert read_verdict("सरासर बकवास") is None
    use_languages(read_languages(tmp_path))
    assert (read_verdict("सरासर बकवास"), read_verdict("झूठ")) == ("false", "false")
    assert known_languages()["hi"].calendar.months[0][0] == "जनवरी"
    use_languages({})
    assert read_verdict("सरासर बकवास") is None


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("kn.toml", 'name = "Kannada"', "A language is a folder"),
        ("Kannada/language.toml", 'name = "Kannada"', "ISO 639 code"),
        ("kn/language.toml", 'name = "Kannada"', "'script'"),
        ("kn/language.toml", 'name = "Kannada"\nscript = "Kannada"', "four-letter"),
        ("hi/language.toml", "[pictures]\nverdict = ['(']", "not a regular expression"),
        ("hi/language.toml", "[vocabulary]\nnegation = 'x'", "unknown setting 'vocabulary.negation'"),
    ],
)
def test_a_faulty_folder_is_named(tmp_path, path, text, message):
    write(tmp_path, path, text)
    with pytest.raises(ParakhError, match=message):
        read_languages(tmp_path)
