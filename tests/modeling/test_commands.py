import csv
import json
import subprocess
import sys

import pytest
from openpyxl import Workbook
from PIL import Image

from parakh import ParakhError
from parakh.annotation.queues.explanations import Explanation
from parakh.cli import main
from tests.support.releases import COLOURS, SIGNS, picture, planted, write_release

FAKE, REAL = (f"सरकार बिजली {sign} गाँव" for sign in SIGNS["hi"])
HOSTILE = f'=1+1 <img src=x onerror="document.title=1"> </td>\x1b[31m [bold] {FAKE}'


@pytest.fixture
def parakh(tmp_path, capsys, monkeypatch):
    """The command line, in this process, since torch takes seconds to import."""

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["parakh", "-C", str(tmp_path), *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        said = capsys.readouterr()
        assert bool(stopped.value.code) == fails, said.err
        return said

    return run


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


def test_train_evaluate_and_experiment_report_as_tables_and_json(parakh, release):
    assert "Macro-F1" in parakh("train", "linear", release, "--out", "linear", "--set", "links=keep").out
    scores = json.loads(parakh("evaluate", "linear", release, "--json").out)
    assert [scores[name] for name in ("accuracy", "macro_f1", "weighted_f1")] == [1, 1, 1]
    assert "Label basis" in parakh("evaluate", "linear", release).out
    assert "Tested on te" in parakh("experiment", "languages", "linear", release, "--out", "matrix").out
    folds = json.loads(parakh("experiment", "folds", "linear", release, "--out", "folds", "--folds", 2, "--json").out)
    assert folds["lines"][0]["rows"] == 200


def test_saved_tables_are_read_like_clean_ones(parakh, linear, tmp_path):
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
    said = parakh("predict", linear.folder, "clean.jsonl", "--json")
    assert [(row["id"], row["label"]) for row in lines(said)] == [("7", "fake"), ("8", None), ("9", "real")]
    assert "1 of 3 rows lack a text" in said.err
    for name in ("excel.csv", "unicode.tsv", "book.xlsx"):
        assert lines(parakh("predict", linear.folder, name, "--json")) == lines(said)


def test_a_text_a_picture_and_a_table_of_both_agree(parakh, hemt, tmp_path):
    (tmp_path / "red.png").write_bytes(picture(COLOURS[0]))
    (tmp_path / "story.txt").write_text(FAKE, encoding="utf-8-sig")
    (tmp_path / "rows.csv").write_text(f"खबर,image,followers\n{FAKE},red.png,\n{FAKE},gone.png,many\n,red.png,\n")

    def scores(*arguments):
        said = parakh("predict", hemt.folder, *arguments, "--json")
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


def test_a_users_text_stays_text_in_the_terminal_and_the_spreadsheet(parakh, linear, tmp_path):
    for command in ("predict", "explain"):
        shown = parakh(command, linear.folder, "--text", HOSTILE).out
        assert "\x1b" not in shown
        assert "<img src=x" in shown
    parakh("predict", linear.folder, "--text", HOSTILE, "--out", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["text"], row["label"]) for row in csv.DictReader(file)] == [(f"'{HOSTILE}", "fake")]
    assert "does not exist yet" in parakh("predict", linear.folder, "--text", FAKE, "--out", "out.csv", fails=True).err


def test_explanations_are_what_the_rating_queue_reads(parakh, hemt, release):
    found = lines(parakh("explain", hemt.folder, release, "--sample", 3, "--samples", 32, "--json"))
    found += lines(parakh("explain", hemt.folder, "--text", "The minister said so", "--json"))
    assert [Explanation(**line).model for line in found] == ["hemt"] * 4
    assert not any("picture" in key for line in found for key in line)


def test_pages_show_hostile_text_as_text_and_fit_a_phone(parakh, hemt, browser, tmp_path):
    (tmp_path / "red.png").write_bytes(picture(COLOURS[0]))
    parakh("explain", hemt.folder, "--text", HOSTILE, "--picture", "red.png", "--html", "why.html")
    rows = planted("text", count=20)
    rows[4] |= {"text": HOSTILE, "label": 1}
    parakh("evaluate", hemt.folder, write_release(tmp_path / "data", rows), "--html", "scores.html")
    browser.set_viewport_size({"width": 390, "height": 800})
    for name, place, pictures in (("scores", "#errors .text", 0), ("why", "article p.text", 1)):
        browser.goto((tmp_path / f"{name}.html").as_uri())
        assert HOSTILE in browser.locator(place).first.text_content()
        assert browser.locator("img").count() == pictures
        assert browser.evaluate("document.documentElement.scrollWidth") <= 390
    assert browser.locator("article p.text mark").all_text_contents()[-4:] == FAKE.split()
    assert browser.locator(".picture div").count() == 16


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
def test_bad_input_gets_one_line_that_names_the_cause(parakh, linear, tmp_path, arguments, message):
    files = {"red.png": picture(COLOURS[0]), "broken.jpg": b"no", "other.csv": b"a,b\n1,2", "empty.csv": b""}
    for name, content in (files | {"latin.txt": b"caf\xe9 au lait"}).items():
        (tmp_path / name).write_bytes(content)
    [line] = parakh("predict", linear.folder, *arguments, fails=True).err.splitlines()
    assert message in line


def test_social_figures_from_python_are_read_as_a_tables_are(hemt):
    assert hemt.predict(FAKE, social={"followers": "12,000"}) == hemt.predict(FAKE, social={"followers": 12000})
    assert hemt.predict(FAKE, social={"followers": 0}) != hemt.predict(FAKE, social={"followers": None})
    for social, message in (({"followers": "many"}, "cannot be read as followers"), ({"fans": 1}, "has no 'fans'")):
        with pytest.raises(ParakhError, match=message):
            hemt.predict(FAKE, social=social)
