"""What parakh.toml may hold."""

from typing import Any

from pydantic import Field

from parakh.corpus.datafiles import Strict
from parakh.corpus.languages import DEFAULT_LANGUAGES, Verdict
from parakh.corpus.plugins import CodeName
from parakh.corpus.settings.annotation import AnnotationSettings
from parakh.corpus.settings.intake import CrawlSettings, ImportSettings
from parakh.corpus.settings.models import (
    CheckpointSettings,
    EnrichSettings,
    EvidenceSettings,
    Preset,
    TranslationSettings,
)
from parakh.corpus.settings.release import AugmentSettings, BalanceSettings, ReleaseSettings
from parakh.corpus.settings.steps import (
    ClaimSettings,
    CleanSettings,
    DedupSettings,
    ImageSettings,
    LanguageSettings,
    SplitSettings,
    StorySettings,
)
from parakh.corpus.settings.values import LanguageCode, Name


class Settings(Strict):
    name: Name = "dataset"
    languages: list[LanguageCode] = Field(default_factory=lambda: list(DEFAULT_LANGUAGES), min_length=1)
    seed: int = 42
    workers: int | None = Field(None, ge=1)
    """Processes for the steps; by default, one for each core."""
    skip: list[str] = []
    """Steps that `curate` and `run` leave out, unless `--only` names them."""
    steps: list[CodeName] = []
    """The curator's own steps."""
    step_settings: dict[str, dict[str, Any]] = {}
    """By the name of such a step, its keyword arguments."""
    ratings: dict[str, Verdict] = {}
    """The curator's verdicts for ratings that Parakh does not understand."""
    models: Preset = "default"
    """The preset of checkpoints. PARAKH_MODELS overrides it."""
    checkpoints: CheckpointSettings = CheckpointSettings()
    crawl: CrawlSettings = CrawlSettings()
    imports: ImportSettings = ImportSettings()
    clean: CleanSettings = CleanSettings()
    language: LanguageSettings = LanguageSettings()
    claims: ClaimSettings = ClaimSettings()
    images: ImageSettings = ImageSettings()
    dedup: DedupSettings = DedupSettings()
    stories: StorySettings = StorySettings()
    split: SplitSettings = SplitSettings()
    enrich: EnrichSettings = EnrichSettings()
    translation: TranslationSettings = TranslationSettings()
    evidence: EvidenceSettings = EvidenceSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    augment: AugmentSettings = AugmentSettings()
    balance: BalanceSettings = BalanceSettings()
    release: ReleaseSettings = ReleaseSettings()
