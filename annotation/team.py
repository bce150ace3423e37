"""Keeps the accounts on the server in step with the team in the settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from parakh.annotation.ledger import Ledger
from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.labels import Labels
from parakh.annotation.queues.registry import QUEUES
from parakh.annotation.studio.accounts import delete_if_only_ours, is_address, sign_up
from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.database import server_database
from parakh.annotation.studio.projects import Projects, labelling_link
from parakh.annotation.studio.server import CURATOR, FOLDER
from parakh.annotation.tables.projects import ProjectKey
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, Corpus


@dataclass
class Invitation:
    email: str
    role: str
    password: str | None = None
    """Only when the account was made just now."""
    links: dict[str, str] = field(default_factory=dict)
    """To the queue of their role, by language."""
    other_links: dict[str, dict[str, str]] = field(default_factory=dict)
    """To the other queues in which they have had tasks, by queue and language."""
    problem: str | None = None
    """Why they have no account."""


def check_addresses(corpus: Corpus) -> None:
    if wrong := [f"'{member.email}'" for member in corpus.settings.annotation.team if not is_address(member.email)]:
        raise ParakhError(
            f"Label Studio will not take {' or '.join(wrong)} for an email address. "
            f"Correct [[annotation.team]] in {SETTINGS_FILE}."
        )


def invite(corpus: Corpus, studio: Studio) -> list[Invitation]:
    """Make the accounts and projects that are missing. The store is only read, so a crawl may be running."""
    projects, invitations = Projects(corpus, studio), []
    for member in corpus.settings.annotation.team:
        queue = Labels(corpus) if member.role == Labels.role else Adjudication(corpus)
        settings, invitation = queue.project_settings(), Invitation(member.email, member.role)
        for language in member.languages:
            id_, _ = projects.made(ProjectKey(queue.name, member.email, language), settings)
            invitation.links[language] = labelling_link(studio.public_url, id_)
        for (name, email, language), (id_, _) in sorted(projects.on_server.items()):
            if email == member.email and name != queue.name and name in QUEUES and QUEUES[name].role == member.role:
                invitation.other_links.setdefault(name, {})[language] = labelling_link(studio.public_url, id_)
        invitations.append(invitation)
    _admit_only_the_team(corpus, studio)
    # Last, and each on its own: nothing may fail between making a password and showing it.
    existing = set(studio.users().values())
    for invitation in invitations:
        try:
            invitation.password = None if invitation.email in existing else sign_up(studio, invitation.email)
        except ParakhError as error:
            invitation.problem = str(error)
    return invitations


def update_members(corpus: Corpus, studio: Studio, projects: Projects, users: Mapping[int, str]) -> Iterator[str]:
    """End the access of those who have left, and record who can be given tasks. Gives notes for the curator."""
    members = Ledger(corpus.db).members
    team = {member.email for member in corpus.settings.annotation.team}
    known = {*members.with_account(), *members.former(), *(key.annotator for key in projects.on_server)} - {""}
    leaving = known - team - members.former()
    _admit_only_the_team(corpus, studio)
    for user, email in users.items():
        if email in leaving:
            is_closed = not corpus.settings.annotation.url or _deleted(studio, projects, user, email)
            yield f"{email} has left the team" + (
                ", and can no longer log in."
                if is_closed
                else f", and nothing that they do from now on counts. Their account may be in use for other work, "
                f"so only whoever runs {studio.url} can close it."
            )
    members.record(team.intersection(users.values()), known - team)


def _admit_only_the_team(corpus: Corpus, studio: Studio) -> None:
    if not corpus.settings.annotation.url:
        with server_database(corpus.root / FOLDER) as database:
            closed = database.admit_only([CURATOR, *(member.email for member in corpus.settings.annotation.team)])
        if closed:
            studio.call("POST", "api/invite/reset-token")  # every member can see the link for signing up


def _deleted(studio: Studio, projects: Projects, user: int, email: str) -> bool:
    try:
        return delete_if_only_ours(studio, projects, user, email)
    except ParakhError:
        return False  # a server with roles may not let the curator
