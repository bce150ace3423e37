import csv
import json
from collections import Counter, defaultdict
from io import BytesIO

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from parakh.corpus.errors import ParakhError
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.importing import documents
from tests.support.files import gzipped, write, zipped
from tests.support.pages import article, drawing, encoded, factcheck, figure, prose
from tests.support.workspaces import configure, kept


def items(workspace):
    with workspace._reading() as corpus:
        return list(corpus.store.items())


def links(workspace):
    with workspace._reading() as corpus:
        return corpus.links.of(corpus.store.select("true"))


def tweet(number, account, **more):
    user = {"screen_name": account, "followers_count": 0, "created_at": "Mon Jan 01 00:00:00 +0000 2024"}
    return {"id_str": number, "text": "A story", "user": user, "created_at": "Thu Jan 11 09:00:00 +0000 2024", **more}


HEMT = {
    "Hindi_fake_news/Hindi_fake_news (1).txt": "\ufeffशीर्षक\r\nझूठी खबर का पाठ",
    "Hindi_real_news/Hindi_real_news (1).txt": "दूसरा शीर्षक\nसच्ची खबर का पाठ",
    "__MACOSX/Hindi_fake_news/._Hindi_fake_news (1).txt": b"\0\5",
    "../../escaped.txt": "out",
}


def test_hemt_is_read_in_place_from_a_zip_or_a_zip_of_zips(workspace, tmp_path):
    file = workspace.import_files(write(tmp_path / "in/a.zip", zipped(HEMT)), source="s").files[0]
    assert (file.format, file.added, file.skipped) == ("hemt", 2, {})
    found = [(item.title, item.text, item.given_label, item.declared_language) for item in items(workspace)]
    assert found == [("शीर्षक", "झूठी खबर का पाठ", "fake", "hi"), ("दूसरा शीर्षक", "सच्ची खबर का पाठ", "real", "hi")]
    whole = write(tmp_path / "all.zip", zipped({"Hindi_F&R_News.zip": zipped(HEMT)}))
    assert workspace.import_files(whole, source="s", format="hemt").unchanged == 2
    assert not list(tmp_path.rglob("escaped*"))
    configure(workspace, settings="imports.max_unpacked_gb = 0.0000001")
    with pytest.raises(ParakhError, match="unpacks to more than"):
        workspace.import_files(whole, source="s", format="hemt")


def test_fakenewsnet_as_lists_and_as_downloaded(workspace, tmp_path):
    table = write(tmp_path / "politifact_fake.csv", "id,news_url,title,tweet_ids\np1,a.example/x,A headline,11\t12\n")
    story = tmp_path / "full/politifact/real/p2"
    write(story / "news content.json", {"title": "T", "text": prose(1), "publish_date": 1710496800.0, "images": []})
    write(story / "tweets/1.json", tweet("1", "asha"))
    write(story / "retweets/1.json", {"retweets": [tweet("2", "ravi", retweeted_status=tweet("1", "asha"))]})
    write(story / "tweets/3.json", "{")
    assert workspace.import_files(table, tmp_path / "full", source="s", format="fakenewsnet").bad == 1
    headline, whole, share, _ = items(workspace)
    assert (headline.given_label, headline.social) == ("fake", {"shares": 2})
    assert (whole.given_label, whole.published_at[:10], share.given_label) == ("real", "2024-03-15", None)
    assert share.social == {
        "account": "ravi",
        "followers": 0,
        "account_age_days": 10,
        "shared_from": "asha",
        "shared_post": "1",
    }
    assert {link[:2] for link in links(workspace)} == {(2, 3), (2, 4), (3, 4)}


def test_a_papers_pictures_are_fetched_only_when_asked(workspace, tmp_path, site):
    site["/a.jpg"] = encoded(drawing(1))
    configure(workspace, {"sites": [site.url()]})
    table = write(
        tmp_path / "a.csv",
        f"id,Statement,Image,Web,Category,Date,Label\n1,A B C,{site.url('/a.jpg')},W,C,Oct-20,TRUE\n",
    )
    assert "--fetch-pictures" in workspace.import_files(table, source="outlet").notes[0]
    workspace.crawl(retry_failed=True)
    assert not site.hits
    assert workspace.import_files(table, source="outlet", fetch_pictures=True).pictures == 1


def test_ifnd_is_read_in_its_code_page(workspace, tmp_path):
    content = "id,Statement,Image,Web,Category,Date,Label\n1,It’s not so,,W,C,Oct-20,Fake\n".encode("cp1252")
    workspace.import_files(write(tmp_path / "IFND.csv", content), source="s")
    assert [(item.text, item.given_label) for item in items(workspace)] == [("It’s not so", "fake")]


def test_weibo_keeps_missing_figures_missing_and_its_language_on_request(workspace, tmp_path):
    text = "今天早上城里的大桥已经正式通车了，很多市民前来参观。"
    posts = f"1|null|null|null|1447078683000|true|30|4|33|null|0|null|null|null|web\nnull\n{text}\nstray\n"
    posts += "2|名|null|null|2013-07-05 12:20|true|1|2|3|9|1|50|60|70|web\nnull\n\n"
    report = workspace.import_files(write(tmp_path / "test_nonrumor.txt", posts), source="s", keep_splits=True)
    assert (report.added, report.files[0].problems[0].line) == (2, 4)
    assert "zh" in report.notes[0]
    first, second = items(workspace)
    assert first.social == {"verified": False, "shares": 30, "replies": 4, "likes": 33}
    assert (second.social["followers"], second.given_label, second.given_split) == (50, "real", "test")
    configure(workspace, settings='languages = ["zh"]')
    workspace.curate(only=["language"])
    assert [row["language"] for row in kept(workspace)] == ["zh"]


def test_facebook_exports(workspace, tmp_path):
    crowdtangle = (
        "Page Name,User Name,Facebook Id,Page Created,Followers at Posting,Post Created,Likes,Comments,Shares,URL,"
        "Message,Image Text\n"
        'A Page,apage,77,2024-03-05 00:00:00,"1,200",2024-03-15 10:00:00 IST,5,N/A,2,'
        "https://fb.example/1,,In the picture\n"
    )
    library = (
        "id,creation_time,lang,text,post_owner.id,post_owner.username,shared_post_id,statistics.like_count\n"
        "10,2024-03-15T04:30:00+00:00,hi,पहली खबर,7,first,,3\n11,2024-03-16T04:30:00+00:00,hi,देखिए,8,second,10,0\n"
    )
    workspace.import_files(write(tmp_path / "a.csv", crowdtangle), write(tmp_path / "b.csv", library), source="s")
    page, _, share = items(workspace)
    assert (page.text, page.published_at) == ("In the picture", "2024-03-15T10:00:00+05:30")
    assert page.social == {"account": "apage", "followers": 1200, "account_age_days": 10, "likes": 5, "shares": 2}
    assert share.social == {"account": "second", "likes": 0, "shared_post": "10"}
    assert {link[:2] for link in links(workspace)} == {(2, 3)}


def test_a_telegram_export_brings_its_photos_and_forwards(workspace, tmp_path):
    write(tmp_path / "photos/1.jpg", encoded(drawing(1)))
    message = {
        "id": 1,
        "type": "message",
        "date": "2024-03-15T15:30:00",
        "date_unixtime": "1710496800",
        "text_entities": [],
    }
    message |= {"text": ["यह ", {"type": "bold", "text": "झूठ"}], "photo": "photos/1.jpg", "forwarded_from": "Other"}
    export = write(tmp_path / "result.json", {"name": "Channel", "id": 9, "messages": [message, {"type": "message"}]})
    assert workspace.import_files(export, source="s").files[0].problems[0].message == "it has no 'text'"
    (post,) = items(workspace)
    assert (post.external_id, post.text, post.published_at) == ("9/1", "यह झूठ", "2024-03-15T10:00:00+00:00")
    assert (post.social, len(post.picture_links)) == ({"account": "Channel", "shared_from": "Other"}, 1)


@pytest.mark.parametrize("whole_up_to", [100, 1_000_000])
def test_the_data_commons_feed_streams_and_takes_corrections(workspace, tmp_path, monkeypatch, whole_up_to):
    monkeypatch.setattr(documents, "_READ_WHOLE", whole_up_to)

    def feed(rating):
        review = {"@type": "ClaimReview", "reviewRating": {"alternateName": rating}}
        elements = [
            {"item": [{**review, "claimReviewed": f"दावा {n}"}], "url": f"https://a.example/{n}"} for n in range(3)
        ]
        elements = [{"@type": "DataFeedItem", **element} for element in (*elements, {"item": None})]
        return json.dumps({"@type": "DataFeed", "dataFeedElement": elements}, indent=1)

    file = workspace.import_files(write(tmp_path / "a.json.gz", gzipped(feed("True"))), source="s").files[0]
    assert (file.added, file.skipped) == (3, {"no claim": 1})
    assert workspace.import_files(write(tmp_path / "b.json", feed("False")), source="s").updated == 3
    assert {(item.kind, item.rating) for item in items(workspace)} == {("claim", "False")}
    with pytest.raises(ParakhError, match="not valid JSON"):
        workspace.import_files(write(tmp_path / "c.json", feed("False")[:-20]), source="s")


def test_a_warc_goes_through_extraction_and_honours_opt_outs(workspace, tmp_path, site):
    responses = [
        ("200 OK", {"Content-Encoding": "gzip"}, gzipped(article(1, body=figure("/p.jpg")))),
        ("200 OK", {}, factcheck(2, ("The moon is cheese", "False")).encode()),
        ("200 OK", {"X-Robots-Tag": "noai"}, article(3).encode()),
        ("404 Not Found", {}, b"gone"),
        ("200 OK", {"Content-Type": "image/png"}, b"png"),
        ("200 OK", {}, article(4).encode()),
    ]
    writer = WARCWriter(file := BytesIO(), gzip=False)
    for number, (status, headers, body) in enumerate(responses):
        http = StatusAndHeaders(status, list({"Content-Type": "text/html", **headers}.items()), "HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(site.url(f"/{number}"), "response", BytesIO(body), len(body), http_headers=http)
        )
    path = write(tmp_path / "a.warc", file.getvalue()[:-50])
    report = workspace.import_files(path, source="s").files[0]
    assert (report.added, report.bad, report.skipped) == (2, 1, {"opted out": 1, "HTTP 404": 1, "not a web page": 1})
    assert [(i.kind, i.title) for i in items(workspace)] == [
        ("article", "Story 1"),
        ("factcheck", "Story 2"),
        ("claim", None),
    ]
    stored = next(workspace.root.glob("raw/*")).read_bytes()
    assert workspace.import_files(path, source="s").unchanged == 2
    assert next(workspace.root.glob("raw/*")).read_bytes() == stored
    assert not site.hits


def test_a_folder_of_saved_pages(workspace, tmp_path):
    write(tmp_path / "saved/a.html", article(1, head='<link rel="canonical" href="https://a.example/1">'))
    write(tmp_path / "saved/b.htm", article(2).encode("utf-16"))
    write(tmp_path / "saved/a_files/advert.html", article(3))
    write(tmp_path / "saved/c.html", article(4, head='<meta name="robots" content="noai">'))
    workspace.import_files(tmp_path / "saved", source="s")
    workspace.curate(only=["dedup"])
    found = [(row["title"], row["url"], row["canonical_url"]) for row in kept(workspace)]
    assert found == [("Story 1", "https://a.example/1", "https://a.example/1"), ("Story 2", None, None)]


@pytest.mark.parametrize(
    ("folder", "format", "rows", "labels", "with_pictures"),
    [
        ("constraint2021-english", "constraint", [6420, 2140, 2140], {0: (3060, 3360), 2: (1020, 1120)}, 0),
        ("constraint2021-hindi", "constraint", [1653, 5728, 811], {0: (334, 873), 1: (1144, 3050)}, 0),
        ("derived-claims-vs-headlines", None, [6424], {0: (3212, 3212)}, 0),
        ("hindi-headlines-verinews", None, [2704, 4020], {}, 0),
        ("fakeddit-sample/multimodal_train.tsv.gz", "fakeddit", [9995], {0: (5932, 4063)}, 100),
        ("mediaeval2016", "mediaeval", [15629, 2228], {0: (9404, 6225), 1: (1230, 998)}, 1932 + 698),
        ("verite", "verite", [1001], {0: (663, 338)}, 873),
        ("weibo", "weibo", [996, 1000, 3783, 3748], {0: (0, 996), 3: (3748, 0)}, 183),
        ("layouts/ifnd_IFND.csv", "ifnd", [18], {0: (8, 10)}, 0),
    ],
)
def test_real_datasets_import_with_their_counts(workspace, eval_data, folder, format, rows, labels, with_pictures):
    files = workspace.import_files(
        eval_data / "labelled" / folder, source="s", format=format, fetch_pictures=False
    ).files
    assert [file.added for file in files] == [file.rows for file in files] == rows
    assert {n: (files[n].labels["fake"], files[n].labels["real"]) for n in labels} == labels
    assert sum(any("sha256" in link for link in item.picture_links) for item in items(workspace)) == with_pictures


def test_verite_keeps_each_story_in_one_group(workspace, eval_data):
    workspace.import_files(eval_data / "labelled/verite", source="s", format="verite")
    workspace.curate(only=["split"])
    with (eval_data / "labelled/verite/VERITE.csv").open(encoding="utf-8") as file:
        stories = [row["image_path"].rpartition("_")[2] for row in csv.DictReader(file)]
    groups = defaultdict(set)
    for story, item in zip(stories, items(workspace), strict=True):
        groups[story].update(filter(None, [item.group]))
    assert set(map(len, groups.values())) == {1}


def test_real_ratings_get_a_verdict_that_agrees_with_their_words(workspace, eval_data):
    assert workspace.import_files(eval_data / "labelled/factcheck-claims-gu-mr-hi", source="s").added == 6507
    ratings = Counter(item.rating for item in items(workspace) if item.rating)
    assert ratings.total() == 6507 - 993
    assert sum(count for rating, count in ratings.items() if read_verdict(rating)) / ratings.total() >= 0.95
    for rating in filter(read_verdict, ratings):
        said = rating.lower()
        undecided = any(word in said for word in ("half", "partly", "satire"))
        undecided &= not ("partly false" in said and "/" in said)  # "Misleading / Partly False" says misleading
        assert label_of(read_verdict(rating)) == (None if undecided else "real" if "true" in said else "fake"), rating


def test_real_posts_and_archives(workspace, eval_data):
    names = ("datacommons_feed_item.json", "google_factcheck_api_claim.json", "from_pages.jsonl")
    paths = [eval_data / "social", *(eval_data / "claimreview" / name for name in names), eval_data / "discovery/warc"]
    files = workspace.import_files(*paths, source="s").files
    assert [file.added for file in files] == [11, 6, 2, 9, 10, 1, 1, 19, 1]
    assert workspace.import_files(*paths, source="s").unchanged == 60
    found = items(workspace)
    assert sum(item.reason == "not_public" for item in found[11:17]) == 3
    assert all({"followers", "friends", "posts", "account_age_days"} <= item.social.keys() for item in found[19:38])
    assert sum("shared_from" in item.social for item in found[28:38]) == 9
    assert not any(item.text.startswith("RT @") for item in found if "shared_post" in (item.social or {}))
