"""cleanlab's label quality, with a logistic regression on character n-grams: cleanlab_labels.py ROWS.jsonl OUT.json"""

import json
import sys
from pathlib import Path

from cleanlab.classification import CleanLearning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

rows = [json.loads(line) for line in Path(sys.argv[1]).read_text(encoding="utf-8").split("\n") if line]
ngrams = TfidfVectorizer(analyzer="char", ngram_range=(2, 4), sublinear_tf=True, min_df=2)
learner = CleanLearning(LogisticRegression(C=3, max_iter=1000), seed=0, find_label_issues_kwargs={"n_jobs": 1})
issues = learner.find_label_issues(
    ngrams.fit_transform(r["text"] for r in rows), [int(r["label"] == "fake") for r in rows]
)
doubts = {row["id"]: 1 - quality for row, quality in zip(rows, issues["label_quality"], strict=True)}
Path(sys.argv[2]).write_text(json.dumps(doubts))
