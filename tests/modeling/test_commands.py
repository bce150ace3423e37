import csv
import json
import subprocess
import sys

import pytest
from openpyxl import Workbook
from PIL import Image

from parakh import ParakhError
from parakh.annotation.queues.explanations import Explanation
from tests.support.releases import COLOURS, SIGNS, picture, planted, write_release

FAKE, REAL = (f"सरकार बिजली {sign} गाँव" for sign in SIGNS["hi"])
HOSTILE = f'=1+1 <img src=x onerror="document.title=1"> </td>\x1b[31m [bold] {FAKE} {FAKE} {FAKE}'


def lines(said):
    return [json.loads(line) for line in said.out.splitlines()]


def test_the_linear_model_needs_no_torch_and_help_needs_nothing_heavy(release, tmp_path):
    script = f"""
import sys
import parakh.cli
assert not {{"torch", "sklearn", "pyarrow"}} & sys.modules.keys()

class NoTorch:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, NoTorch())
detector = parakh.train("linear", {str(release)!r}, {str(tmp_path)!r})
print(detector.evaluate({str(release)!r}).accuracy, detector.explain({FAKE!r}).label)
parakh.train("hemt", "", "")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "1.0 fake\n"
    assert 'hemt needs torch: run `pip install ".[train]"`' in done.stderr


def test_train_evaluate_and_experiment_report_as_tables_and_json(command, release):
    assert "Macro-F1" in command("train", "linear", release, "--out", "linear", "--set", "links=keep").out
    scores = json.loads(command("evaluate", "linear", release, "--json").out)
    assert [scores[name] for name in ("accuracy", "macro_f1", "weighted_f1")] == [1, 1, 1]
    assert "Label basis" in command("evaluate", "linear", release).out
    assert "Tested on te" in command("experiment", "languages", "linear", release, "--out", "matrix").out
    folds = json.loads(command("experiment", "folds", "linear", release, "--out", "folds", "--folds", 2, "--json").out)
    assert folds["lines"][0]["rows"] == 200


def test_saved_tables_are_read_like_clean_ones(command, linear, tmp_path):
    rows = [("ID", "Text"), ("7", FAKE), ("8", ""), ("9", REAL)]
    (tmp_path / "clean.jsonl").write_text(
        "".join(json.dumps({"id": id_, "text": text}) + "\n" for id_, text in rows[1:])
    )
    (tmp_path / "excel.csv").write_text("\r\n".join(map(";".join, rows)), encoding="utf-8-sig", newline="")
    (tmp_path / "unicode.tsv").write_text("\r\n".join(map("\t".join, rows)), encoding="utf-16", newline="")
    book = Workbook()
    for row in (("Our survey",), *rows):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    said = command("predict", linear.folder, "clean.jsonl", "--json")
    assert [(row["id"], row["label"]) for row in lines(said)] == [("7", "fake"), ("8", None), ("9", "real")]
    assert "nothing that the detector reads. (1 of 3 rows)" in said.err
    for name in ("excel.csv", "unicode.tsv", "book.xlsx"):
        assert lines(command("predict", linear.folder, name, "--json")) == lines(said)


def test_a_text_a_picture_and_a_table_of_both_agree(command, hemt, tmp_path):
    (tmp_path / "red.png").write_bytes(picture(COLOURS[0]))
    (tmp_path / "story.txt").write_text(FAKE, encoding="utf-8-sig")
    (tmp_path / "rows.csv").write_text(f"खबर,image,followers\n{FAKE},red.png,\n{FAKE},gone.png,many\n,red.png,\n")

    def scores(*arguments):
        said = command("predict", hemt.folder, *arguments, "--json")
        return [row["probability_fake"] for row in lines(said)], said.err

    table, warnings = scores("rows.csv", "--column", "text=खबर")
    each = [scores(*given)[0][0] for given in (("--text", FAKE, "--picture", "red.png"), ("story.txt",), ("red.png",))]
    assert table == pytest.approx(each, abs=1e-5)
    assert len(set(each)) == 3
    assert "Line 3 is read without its picture" in warnings
    assert "'many' cannot be read as followers" in warnings


def test_a_picture_is_turned_upright_as_in_a_release(hemt, tmp_path):
    (tmp_path / "upright.png").write_bytes(picture(COLOURS[0]))
    (exif := Image.Exif())[0x0112] = 6
    Image.open(tmp_path / "upright.png").rotate(90).save(tmp_path / "turned.png", exif=exif)
    assert hemt.predict(picture=tmp_path / "turned.png") == hemt.predict(picture=tmp_path / "upright.png")


def test_a_users_text_stays_text_in_the_terminal_and_the_spreadsheet(command, linear, tmp_path):
    for name in ("predict", "explain"):
        shown = command(name, linear.folder, "--text", HOSTILE).out
        assert "\x1b" not in shown
        assert "<img src=x" in shown
    command("predict", linear.folder, "--text", HOSTILE, "--out", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["text"], row["label"]) for row in csv.DictReader(file)] == [(f"'{HOSTILE}", "fake")]
    assert "does not exist yet" in command("predict", linear.folder, "--text", FAKE, "--out", "out.csv", fails=True).err


def test_explanations_are_what_the_rating_queue_reads(command, hemt, release):
    found = lines(command("explain", hemt.folder, release, "--sample", 3, "--samples", 32, "--json"))
    found += lines(command("explain", hemt.folder, "--text", FAKE, "--json"))
    assert [Explanation(**line).model for line in found] == ["hemt"] * 4
    assert not any(key.endswith("picture") for line in found for key in line)


def test_pages_show_hostile_text_as_text_and_fit_a_phone(command, hemt, browser, tmp_path):
    (tmp_path / "red.png").write_bytes(picture(COLOURS[0]))
    command("explain", hemt.folder, "--text", HOSTILE, "--picture", "red.png", "--html", "why.html")
    rows = planted("text", count=20)
    rows[4] |= {"text": HOSTILE, "label": 1}
    command("evaluate", hemt.folder, write_release(tmp_path / "data", rows), "--html", "scores.html")
    browser.set_viewport_size({"width": 390, "height": 800})
    for name, place, pictures in (("scores", "#errors .text", 0), ("why", "article p.text", 1)):
        browser.goto((tmp_path / f"{name}.html").as_uri())
        assert HOSTILE in browser.locator(place).first.text_content()
        assert browser.locator("img").count() == pictures
        assert browser.evaluate("document.documentElement.scrollWidth") <= 390
    assert browser.locator("article p.text mark").all_text_contents()[-4:] == FAKE.split()
    assert browser.locator(".picture div").count() == 16


CONTRASTS = """marks => marks.map(mark => {
    const channels = colour => colour.match(/[0-9.]+/g).map(Number)
    const luminance = ([r, g, b, alpha = 1]) => [r, g, b]
        .map(value => (alpha * value + (1 - alpha) * 255) / 255)
        .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, at) => sum + value * [0.2126, 0.7152, 0.0722][at], 0.05)
    const style = getComputedStyle(mark)
    return luminance(channels(style.backgroundColor)) / luminance(channels(style.color))
})"""


def test_pages_say_what_their_figures_mean(command, linear, browser, tmp_path):
    threshold = f"{linear.record.calibration.threshold:.1%}"
    (tmp_path / "posts.csv").write_text(f"text\n{FAKE}!\n{REAL}\nasdf qwer zxcv\n")
    command("explain", linear.folder, "posts.csv", "--html", "why.html")
    browser.goto((tmp_path / "why.html").as_uri())
    headings = ["Item 2: called fake", "Item 3: called real", "Item 4: no verdict"]
    assert browser.locator("h2").all_text_contents() == headings
    assert f"at or above its threshold of {threshold}" in browser.locator("article").first.text_content()
    assert "not what is true" in browser.locator("p").first.text_content()
    assert browser.locator("table").count() == browser.locator("table:has(caption):has(th)").count() == 3
    assert min(browser.locator("mark, .unread").evaluate_all(CONTRASTS)) >= 4.5

    (tmp_path / "wrong.csv").write_text(f"text,label\n{' '.join([FAKE] * 90)},real\n{FAKE},real\n")
    command("evaluate", linear.folder, "wrong.csv", "--html", "scores.html")
    browser.goto((tmp_path / "scores.html").as_uri())
    assert threshold in browser.locator("body").text_content()
    errors = [row.locator("td").all_text_contents() for row in browser.locator("#errors tr:has(td)").all()]
    assert sorted((label, called, "cut short" in text) for label, called, _, text in errors) == [
        ("real", "fake", False),
        ("real", "fake", True),
    ]
    assert browser.locator("[aria-label=Calibration] circle").count() == 1
    assert "Macro-F1" not in browser.locator("td").all_text_contents()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either a FILE"),
        (["--text", " \u200b"], "nothing to score"),
        (["red.png"], "needs a text"),
        (["broken.jpg"], "broken.jpg cannot be read"),
        (["absent.csv"], "Cannot read"),
        (["other.csv"], "--column text=NAME"),
        (["other.csv", "--column", "text=body"], "no column 'body'"),
        (["empty.csv"], "empty.csv"),
        (["latin.txt"], "not UTF-8"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(command, linear, tmp_path, arguments, message):
    files = {"red.png": picture(COLOURS[0]), "broken.jpg": b"no", "other.csv": b"a,b\n1,2", "empty.csv": b""}
    for name, content in (files | {"latin.txt": b"caf\xe9 au lait"}).items():
        (tmp_path / name).write_bytes(content)
    [line] = command("predict", linear.folder, *arguments, fails=True).err.splitlines()
    assert message in line


def test_social_figures_from_python_are_read_as_a_tables_are(hemt):
    assert hemt.predict(FAKE, social={"followers": "12,000"}) == hemt.predict(FAKE, social={"followers": 12000})
    assert hemt.predict(FAKE, social={"followers": 0}) != hemt.predict(FAKE, social={"followers": None})
    for social, message in (({"followers": "many"}, "cannot be read as followers"), ({"fans": 1}, "has no 'fans'")):
        with pytest.raises(ParakhError, match=message):
            hemt.predict(FAKE, social=social)
