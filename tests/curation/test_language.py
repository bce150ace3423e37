import fasttext
import pytest

from benchmarks.language import HEADLINES, headlines, held_out, tagged_posts
from parakh.corpus.errors import ParakhError
from parakh.corpus.text import normalise
from parakh.curation.language.identify import identify
from parakh.curation.language.model import BUNDLED_MODEL
from parakh.curation.language.step import Identify

HINDI = "सरकार ने कहा है कि यह वीडियो पुराना है और इसका बाढ़ से कोई संबंध नहीं है"
MARATHI = "हा व्हिडिओ जुना असून त्याचा पुराशी काहीही संबंध नाही असे सरकारने सांगितले"
ENGLISH = "The government says that the video is old and has nothing to do with the flood"
BENGALI = "সরকার বলেছে ভিডিওটি পুরনো এবং বন্যার সঙ্গে এর কোনো সম্পর্ক নেই"
CHINESE = "#辟谣#政府表示这段视频是旧的，与洪水无关 via iPhone"


def language_and_script(text, declared=None):
    found = identify(text, declared)
    return found.language, found.script


@pytest.mark.parametrize(
    ("text", "language", "script"),
    [
        (HINDI, "hi", "Deva"),
        (MARATHI, "mr", "Deva"),
        ("સરકારે કહ્યું કે આ વીડિયો જૂનો છે", "gu", "Gujr"),
        ("ఈ వీడియో పాతదని ప్రభుత్వం చెప్పింది", "te", "Telu"),
        (ENGLISH, "en", "Latn"),
        ("yeh khabar bilkul galat hai aur iska koi saboot nahi hai", "hi", "Latn"),
        ("hi batmi khoti aahe ani tyacha kahihi purava nahi", "mr", "Latn"),
        ("aa samachar khota chhe ane teno koi puravo nathi", "gu", "Latn"),
        ("ee vaartha nijam kaadu ani prabhutvam cheppindi", "te", "Latn"),
        (BENGALI, "bn", "Beng"),
        ("চৰকাৰে কৈছে যে ভিডিঅ'টো পুৰণি আৰু বানপানীৰ সৈতে ইয়াৰ সম্পৰ্ক নাই", "other", "Beng"),
        ("இந்த காணொளி பழையது என்று அரசு கூறியது", "ta", "Taml"),
        ("ഈ വീഡിയോ പഴയതാണെന്ന് സർക്കാർ പറഞ്ഞു", "ml", "Mlym"),
        ("حکومت نے کہا کہ یہ ویڈیو پرانی ہے", "ur", "Arab"),
        ("قالت الحكومة إن هذا الفيديو قديم ولا علاقة له بالفيضان", "ar", "Arab"),
        ("सरकारले यो भिडियो पुरानो भएको र बाढीसँग कुनै सम्बन्ध नभएको बताएको छ", "ne", "Deva"),
        ("Ee video pazhayathanu ennu sarkkar innale paranju", "ml", "Latn"),
        ("ljdkj us dgk gS fd ;g ohfM;ks iqjkuk gS vkSj bldk ck< ls dksbZ laca/k ugha gS", "other", "Latn"),
        (CHINESE, "other", "Hani"),
        ("Die Regierung sagt, dass das Video alt ist", "other", "Latn"),
        ("Le gouvernement affirme que la vidéo est ancienne", "other", "Latn"),
        ("El gobierno dice que el video es antiguo y no tiene nada que ver", "other", "Latn"),
        ("पहली पंक्ति\nदूसरी पंक्ति", "hi", "Deva"),
        ("नमस्ते दुनिया", "hi", "Deva"),
        ("Board Exam Result Date: छात्रों के लिए बड़ी खबर", "hi", "Deva"),
        ("Navapur MLA Ramesh Patil Slams Gram Panchayat Over Water Supply", "en", "Latn"),
        ("🙏 123 https://example.org", "other", None),
    ],
)
def test_languages(text, language, script):
    assert language_and_script(text) == (language, script)


def test_links_handles_hashtags_and_emoji_do_not_count():
    noise = "RT @breaking_news_desk: #this #is #viral #news https://example.org/the-news-of-the-day a@b.org 🙏❤️"
    assert identify(f"{noise} यह खबर झूठी है") == identify("यह खबर झूठी है")
    assert identify(f"#यह #खबर #झूठी #है {ENGLISH}") == identify(ENGLISH)


def test_a_long_text_is_not_judged_by_its_opening():
    assert identify(f"{ENGLISH} " * 40 + f"{MARATHI} " * 200).language == "mr"
    assert identify(f"{HINDI} " * 40 + f"{MARATHI} " * 200).language == "mr"


@pytest.mark.parametrize("caption", ["cutout", "le reddit", "zombie piranha selfie", "Donut versus alpaca on a sofa"])
def test_short_captions_are_not_other(caption):
    assert identify(caption).language != "other"


@pytest.mark.parametrize(
    ("text", "mixed"),
    [
        ("yeh movie bahut boring thi lekin acting achhi hai", True),
        ("यह video पूरी तरह fake है, please इसे share मत करो", True),
        ("This is the best thing that I have seen, बहुत बढ़िया काम", True),
        ("BJP और AAP के बीच IPL पर PM की बैठक", False),
        (HINDI, False),
        (ENGLISH, False),
    ],
)
def test_code_mixing(text, mixed):
    assert identify(text).code_mixed is mixed


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (CHINESE, "zh", "zh"),
        (ENGLISH, "zh", "en"),
        (HINDI, "mr", "hi"),
        (BENGALI, "hi", "bn"),
        ("ee vaartha nijam kaadu ani prabhutvam cheppindi", "ml", "ml"),
        ("yeh khabar bilkul galat hai aur iska koi saboot nahi hai", "ur", "ur"),
        ("yeh khabar bilkul galat hai aur iska koi saboot nahi hai", "en", "hi"),
        (ENGLISH, "ml", "en"),
        ("भारत सरकार", "mr", "mr"),
        ("भारत सरकार", "hi", "hi"),
        ("Die Regierung sagt, dass das Video alt ist", "en", "other"),
    ],
)
def test_a_declared_language_decides_only_when_the_model_cannot(text, declared, language):
    assert identify(text, declared).language == language


def test_the_step_drops_unwanted_languages_and_decides_again_without_the_model(bench):
    bench.add("hindi", HINDI)
    bench.add("chinese", CHINESE, declared_language="zh")
    bench.run(Identify)
    assert [(item.language, item.reason) for item in bench.items().values()] == [("hi", None), ("zh", "language")]
    bench.configure('languages = ["zh"]')
    assert bench.run(Identify)[0].processed == 0
    assert [item.reason for item in bench.items().values()] == ["language", None]


def test_the_curators_language_brings_an_item_back(bench):
    bench.add("post", BENGALI)
    bench.run(Identify)
    bench.corpus.store.save("override", {1: {"language": "hi"}})
    bench.run(Identify)
    assert (bench.items()["post"].language, bench.items()["post"].reason) == ("hi", None)


@pytest.mark.parametrize("labels", [("hin_Deva", "npi_Deva"), ("hi", "ne")])
def test_another_model(bench, labels):
    examples = bench.root / "examples.txt"
    examples.write_text(f"__label__{labels[0]} {MARATHI}\n__label__{labels[1]} {HINDI}\n" * 200, encoding="utf-8")
    fasttext.train_supervised(str(examples), dim=4, lr=1, thread=1, verbose=0).save_model(str(bench.root / "own.bin"))
    bench.configure('[language]\nmodel = "own.bin"')
    bench.add("one", MARATHI)
    bench.add("other", HINDI)
    bench.run(Identify)
    assert [item.language for item in bench.items().values()] == ["hi", "ne"]


@pytest.mark.parametrize("name", ["missing.bin", "parakh.toml"])
def test_a_bad_model_is_named_and_leaves_items_pending(bench, name):
    bench.configure(f'[language]\nmodel = "{name}"')
    bench.add("post", HINDI)
    with pytest.raises(ParakhError, match=name):
        bench.run(Identify)
    assert bench.items()["post"].status == "kept"


def test_the_bundled_model_is_small():
    assert BUNDLED_MODEL.stat().st_size <= 3_500_000


def share(flags):
    flags = list(flags)
    return sum(flags) / len(flags)


@pytest.mark.parametrize("language", HEADLINES)
def test_real_headlines(eval_data, language):
    assert share(identify(normalise(text)).language == language for text in headlines(eval_data, language)) >= 0.98


def test_held_out_sentences(eval_data):
    for label, texts in held_out(eval_data, "test").items():
        if label != "ur_Latn":  # much of it is also Hindi, word for word
            assert share(identify(text).language == label[:-5] for text in texts[:500]) >= 0.95, label


@pytest.mark.parametrize("language", ["mr", "te"])
def test_real_code_mixed_posts(eval_data, language):
    mixed, pure = tagged_posts(eval_data, language)
    assert share(identify(text).code_mixed for text in mixed) > 0.5
    assert share(identify(text).code_mixed for text in pure) < 0.05
