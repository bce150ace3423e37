"""Opens and closes accounts. One made through the API cannot log in, so each is signed up as a person would do it."""

import secrets
from datetime import datetime

import regex

from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import Projects
from parakh.corpus.errors import ParakhError

# What Django, and so Label Studio, takes for an address, less its rare forms.
_ATOM, _LABEL = r"[-!#$%&'*+/=?^_`{|}~0-9a-z]+", r"(?!-)[\p{L}\p{M}0-9-]{1,63}(?<!-)"
_ADDRESS = regex.compile(
    rf"(?=.{{,255}}$){_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+(?:[\p{{L}}\p{{M}}]{{2,63}}|xn--[a-z0-9]+)"
)


def is_address(email: str) -> bool:
    return bool(_ADDRESS.fullmatch(email))


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(3))


def sign_up(studio: Studio, email: str) -> str:
    """Gives the new account's password, which is stored nowhere."""
    import httpx

    address = f"{studio.url}/user/signup/?token={studio.call('GET', 'api/invite')['token']}"
    try:
        csrf = studio.http.get(address).cookies.get("csrftoken", "")
        # By hand, since a cookie meant for the public HTTPS address would not be sent to the local one.
        headers = {"Cookie": f"csrftoken={csrf}", "Referer": address}
        form = {"email": email, "password": (password := new_password()), "csrfmiddlewaretoken": csrf}
        signed_up = studio.http.post(address, data=form, headers=headers).is_redirect
    except httpx.HTTPError as error:
        raise ParakhError(f"Label Studio stopped answering while {email} was signed up: {error}") from None
    finally:
        studio.http.cookies.clear()
    if not signed_up:
        raise ParakhError(f"Label Studio would not make an account for {email}. Check the address.")
    return password


def delete_if_only_ours(studio: Studio, projects: Projects, user: int, email: str) -> bool:
    """On somebody else's server, an account is ours to delete if it was made for our projects and used for no other."""
    curator = studio.call("GET", "api/current-user/whoami")
    if user == curator["id"] or email in projects.in_other_teams:
        return False
    path = f"api/organizations/{curator['active_organization']}/memberships/{user}/"
    member = studio.call("GET", path, contributed_to_projects=1)
    used = {project["id"] for project in (*member["contributed_to_projects"], *member["created_projects"])}
    ours = {id_ for id_, _ in projects.on_server.values()}
    own = (datetime.fromisoformat(made) for key, (_, made) in projects.on_server.items() if key.annotator == email)
    if used - ours or not any(made < datetime.fromisoformat(member["created_at"]) for made in own):
        return False
    studio.call("DELETE", f"api/users/{user}/")
    return True
