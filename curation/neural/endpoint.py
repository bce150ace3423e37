"""A model behind an HTTP API that takes and gives JSON."""

import json
import os
import time
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from parakh.corpus.errors import ModelUnavailableError

_BUSY = (429, 500, 502, 503, 504)
_BAD_REQUEST = 400
_TRIES = 3
_LONGEST_WAIT = 30


@dataclass
class Endpoint:
    url: str
    key_variable: str
    table: str
    """Where parakh.toml sets it."""
    timeout: float = 120
    _takes_temperature: bool = field(default=True, init=False)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def chat(self, model: str | None, instruction: str, text: str) -> str:
        """Of an OpenAI-compatible server."""
        messages = [{"role": "system", "content": instruction}, {"role": "user", "content": text}]
        sampling = {"temperature": 0} if self._takes_temperature else {}
        reply = self.post("chat/completions", {"model": model, "messages": messages, **sampling}, self.key)
        try:
            return str((reply["choices"][0]["message"]["content"] or "").strip())
        except LookupError, TypeError, AttributeError:
            raise self.unavailable("did not answer as an OpenAI-compatible server does") from None

    def post(self, path: str, body: dict[str, Any], bearer: str = "", attempt: int = 1) -> Any:
        request = Request(
            f"{self.url.rstrip('/')}/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        if bearer:
            request.add_unredirected_header("Authorization", f"Bearer {bearer}")
        try:
            with urlopen(request, timeout=self.timeout) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code == _BAD_REQUEST and "temperature" in body:
                # OpenAI's reasoning models take no temperature but their own.
                self._takes_temperature = False
                return self.post(path, {name: one for name, one in body.items() if name != "temperature"}, bearer)
            # Its body is not shown: servers quote the key that they refuse.
            if error.code not in _BUSY or attempt == _TRIES:
                raise self.unavailable(f"answered {error.code}") from None
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else attempt, _LONGEST_WAIT))
        except OSError, HTTPException:
            raise self.unavailable("cannot be reached") from None
        except ValueError:
            raise self.unavailable("did not answer in JSON") from None
        return self.post(path, body, bearer, attempt + 1)

    def unavailable(self, problem: str) -> ModelUnavailableError:
        return ModelUnavailableError(f"{self.url} {problem}: check {self.table} and the key in {self.key_variable}")
