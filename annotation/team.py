"""Gets a server ready for the team."""

from dataclasses import dataclass

from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.labels import Labels
from parakh.annotation.studio.accounts import create_accounts
from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import Projects, Seat
from parakh.corpus.folder import Corpus


@dataclass
class Invitation:
    email: str
    role: str
    password: str | None
    """Only when the account was made just now."""
    links: dict[str, str]
    """By language."""


def invite(corpus: Corpus, studio: Studio) -> list[Invitation]:
    """Make the accounts and projects that are missing. The store is only read, so a crawl may be running."""
    team, projects = corpus.settings.annotation.team, Projects(corpus, studio)
    links = {}
    for member in team:
        queue = Labels(corpus) if member.role == Labels.role else Adjudication(corpus)
        seats = (Seat(queue.name, member.email, language) for language in member.languages)
        links[member.email] = {s.language: projects.link(projects.made(s, queue.project_settings())[0]) for s in seats}
    passwords = create_accounts(studio, links)
    return [Invitation(member.email, member.role, passwords.get(member.email), links[member.email]) for member in team]
