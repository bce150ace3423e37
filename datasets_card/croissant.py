"""MLCommons Croissant 1.0 metadata for a release."""

from typing import Any

from parakh.corpus.fields import Field
from parakh.corpus.releases import Manifest
from parakh.corpus.settings.release import ReleaseSettings

_CROISSANT = "http://mlcommons.org/croissant/"
_TERMS = """
    citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath key md5
    parentField path recordSet references regex repeated replace samplingRate separator source subField transform
    equivalentProperty
"""
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": _CROISSANT,
    "rai": f"{_CROISSANT}RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
_TYPES = {str: "sc:Text", int: "sc:Integer", float: "sc:Float", bool: "sc:Boolean"}


def croissant(
    manifest: Manifest, files: dict[str, dict[str, list[str]]], fields: dict[str, Field], settings: ReleaseSettings
) -> dict[str, Any]:
    """A record set for each config. It has the scalar columns: Croissant's readers cannot decode the nested ones."""
    file_sets = [
        {
            "@type": "cr:FileSet",
            "@id": f"{config}-files",
            "name": f"{config}-files",
            "encodingFormat": "application/x-parquet",
            "includes": [path for paths in splits.values() for path in paths],
        }
        for config, splits in files.items()
    ]
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": f"{_CROISSANT}1.0",
        "name": manifest.name,
        "version": manifest.version,
        "description": settings.description or "A fake-news dataset built with Parakh. Label 0 is fake, and 1 is real.",
        "license": settings.licence,
        **({"creator": {"@type": "sc:Organization", "name": settings.creator}} if settings.creator else {}),
        "distribution": file_sets,
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": config, "name": config, "field": _fields(config, fields)}
            for config in files
        ],
    }


def _fields(config: str, fields: dict[str, Field]) -> list[dict[str, Any]]:
    return [
        {
            "@type": "cr:Field",
            "@id": f"{config}/{name}",
            "name": name,
            "description": field.meaning,
            "dataType": _TYPES[int if name == "label" else field.type],
            "source": {"fileSet": {"@id": f"{config}-files"}, "extract": {"column": name}},
        }
        for name, field in fields.items()
        if not (field.element or field.members)
    ]
