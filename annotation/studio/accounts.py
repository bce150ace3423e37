"""Accounts for the team. One made through the API cannot log in, so each is signed up as a person would do it."""

import secrets
from collections.abc import Iterable

from parakh.annotation.studio.client import Studio
from parakh.corpus.errors import ParakhError


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(3))


def create_accounts(studio: Studio, emails: Iterable[str]) -> dict[str, str]:
    """Sign up those who have no account, and give their passwords. These are stored nowhere."""
    existing = set(studio.users().values())
    passwords = {email: new_password() for email in emails if email not in existing}
    if passwords:
        invitation = studio.call("GET", "api/invite")["token"]
        for email, password in passwords.items():
            _sign_up(studio, invitation, email, password)
    return passwords


def _sign_up(studio: Studio, invitation: str, email: str, password: str) -> None:
    import httpx

    address = f"{studio.url}/user/signup/?token={invitation}"
    try:
        csrf = studio.http.get(address).cookies.get("csrftoken", "")
        # By hand, since a cookie meant for the public HTTPS address would not be sent to the local one.
        headers = {"Cookie": f"csrftoken={csrf}", "Referer": address}
        form = {"email": email, "password": password, "csrfmiddlewaretoken": csrf}
        signed_up = studio.http.post(address, data=form, headers=headers).is_redirect
    except httpx.HTTPError as error:
        raise ParakhError(f"Label Studio stopped answering while {email} was signed up: {error}") from None
    finally:
        studio.http.cookies.clear()
    if not signed_up:
        raise ParakhError(f"Label Studio would not make an account for {email}. Check the address.")
