"""A small curated workspace with a row for each thing that the workbench shows. Its items go by short names."""

from parakh import Workspace
from parakh.corpus.item import item_id
from tests.support.released import add, add_many
from tests.support.workspaces import configure

RUMOUR = "The Quillfeather ferry will stop running from next week"
MARKUP = '"><script>document.title = "run"</script><svg onload="document.title = 1"> {{ 7 * 7 }}'
FORMULA = "=SUM(1,2) is what the Tarnwick lottery pays to everyone"
SETTINGS = 'languages = ["hi", "gu", "te", "en", "ur"]\nworkers = 1\n[stories]\nlink = false'
_ROWS = {
    "nukta": ("fake", "hi", "शहर में बड़ा हादसा हुआ और पानी भर गया", {"published_at": "2024-03-05"}),
    "no nukta": ("real", "hi", "किसानों के लिए बडा फैसला आज लिया जाएगा", {"published_at": "2024-04-01"}),
    "other vowel": ("real", "hi", "बड़ी खबर यह है कि पान की दुकान खुली है", {"published_at": "2023-12-31"}),
    "romanised": ("fake", "hi", "kal se paani ki supply band rahegi sab log dhyan dein", {}),
    "gujarati": ("real", "gu", "ગામમાં પાણી માટે નવી ટાંકી બનાવવામાં આવી છે", {"picture": 1}),
    "telugu": ("fake", "te", "రైతులకు ఉచిత విద్యుత్ ఇస్తామని ప్రకటించారు", {"given_text_en": "Free electricity for all"}),
    "urdu": ("real", "ur", "PTI شہر میں آج سے نئی بس سروس شروع ہو گئی ہے", {}),
    "vaccine": ("fake", "en", "Vaccines make electricity free of charge, a doctor says", {"extra": {"likes": "900"}}),
    "headline": ("real", "en", None, {"kind": "article", "title": "Electricity returns", "extra": {"likes": "20"}}),
    "formula": ("fake", "en", FORMULA, {}),
    "rumour": ("fake", "en", RUMOUR, {}),
    "copy": ("fake", "en", RUMOUR.upper(), {}),
    "contrary": ("real", "en", "The Orrin bridge was closed to lorries on Monday night", {}),
    "contrary copy": ("fake", "en", "The Orrin bridge was closed to lorries on Monday night!", {}),
    "unchecked": (None, "en", "Nobody has looked into the story of the Halden marsh yet", {}),
    "rated": (None, "en", "Moths can read by the light of the full moon", {"kind": "claim", "rating": "Eyebrows"}),
    "short": ("real", "en", "Hello", {}),
}


def stocked(root):
    configure(workspace := Workspace.init(root), settings=SETTINGS)
    add_many(workspace, range(40), source="filler")
    for name, (label, language, text, fields) in _ROWS.items():
        add(
            workspace,
            name,
            label,
            text or ("Crews mended the line overnight. " * 12),
            declared_language=language,
            **fields,
        )
    workspace.curate()
    return workspace


def id_of(name):
    return item_id("posts", name)


def names(rows):
    return [row["external_id"] for row in rows]


def rows_by_name(workspace):
    return {row["external_id"]: row for row in workspace.export()}
