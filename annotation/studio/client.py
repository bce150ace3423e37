"""The calls that Parakh makes to Label Studio."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import orjson

from parakh.corpus.errors import ParakhError

Json = dict[str, Any]

_PAGE = 2000
_TIMEOUT_SECONDS = 300


class Overview(NamedTuple):
    tasks: int
    last_change: str | None


class Studio:
    """Uses the SDK's raw client: its typed calls take twice as long, and its retries would repeat an import."""

    def __init__(self, url: str, token: str, public_url: str | None = None) -> None:
        try:
            import httpx
            from label_studio_sdk.core.api_error import ApiError
            from label_studio_sdk.core.client_wrapper import SyncClientWrapper
        except ImportError:
            raise ParakhError('Annotation needs its extra. In the checkout, run `pip install ".[annotate]"`.') from None
        self.url = url.rstrip("/")
        self.public_url = (public_url or url).rstrip("/")
        # Our own server is on this machine, and its token must not go to a proxy.
        self.http = httpx.Client(timeout=_TIMEOUT_SECONDS, trust_env=public_url is None)
        try:
            self._sdk = SyncClientWrapper(
                api_key=token, base_url=self.url, timeout=_TIMEOUT_SECONDS, max_retries=0, httpx_client=self.http
            ).httpx_client
        except ApiError:
            raise self._refused() from None

    def close(self) -> None:
        self.http.close()

    def call(self, method: str, path: str, body: object = None, files: Any = None, **params: object) -> Any:
        """The reply's JSON. Whatever goes wrong is a ParakhError."""
        import httpx
        from label_studio_sdk.core.api_error import ApiError

        content = None if body is None else orjson.dumps(body)
        headers = {"Content-Type": "application/json"} if content else None
        try:
            reply = self._sdk.request(path, method=method, params=params, content=content, files=files, headers=headers)
            if reply.status_code in (401, 403):
                raise self._refused()
            if not reply.is_success:
                raise ParakhError(
                    f"Label Studio at {self.url} answered {method} /{path} with {reply.status_code}: "
                    f"{_detail(reply.content) or reply.reason_phrase}. Nothing is lost: run the command again."
                )
            return orjson.loads(reply.content) if reply.content else None
        except ApiError:
            raise self._refused() from None
        except httpx.HTTPError as error:
            raise ParakhError(
                f"Label Studio at {self.url} is not answering ({error or type(error).__name__}). "
                "Nothing is lost: start it, and run the command again."
            ) from None
        except ValueError:
            raise ParakhError(f"{self.url} does not answer as Label Studio does. Check `annotation.url`.") from None

    def users(self) -> dict[int, str]:
        return {user["id"]: user["email"].lower() for user in self.call("GET", "api/users/")}

    def projects(self) -> Iterator[Json]:
        for page in count(1):
            reply = self.call("GET", "api/projects/", page=page, page_size=100, include="id,created_at,description")
            yield from reply["results"]
            if not reply["next"]:
                return

    def overview(self, project: int) -> Overview:
        reply = self._tasks(project, "id,updated_at", 1, {"ordering": ["-tasks:updated_at"]})
        return Overview(reply["total"], reply["tasks"][0]["updated_at"] if reply["tasks"] else None)

    def tasks(self, project: int, include: str, changed_after: str | None = None) -> Iterator[list[Json]]:
        """Pages of tasks. Each begins after the last id seen, so changes made meanwhile shift nothing."""
        since = [_greater("updated_at", "Datetime", changed_after)] if changed_after else []
        last = 0
        while True:
            filters = {"conjunction": "and", "items": [_greater("id", "Number", last), *since]}
            reply = self._tasks(project, f"id,{include}", _PAGE, {"filters": filters, "ordering": ["tasks:id"]})
            yield reply["tasks"]
            if len(reply["tasks"]) >= reply["total"]:
                return
            last = reply["tasks"][-1]["id"]

    def add_tasks(self, project: int, tasks: Sequence[Json]) -> list[int]:
        ids: list[int] = self.call("POST", f"api/projects/{project}/import", tasks, return_task_ids=True)["task_ids"]
        return ids

    def delete_tasks(self, project: int, ids: Sequence[int]) -> None:
        if ids:
            selection = {"selectedItems": {"all": False, "included": ids}}
            self.call("POST", "api/dm/actions/", selection, id="delete_tasks", project=project)

    def _tasks(self, project: int, include: str, size: int, query: Json) -> Any:
        fields = "all" if "annotations" in include.split(",") else "task_only"
        options = {"fields": fields, "include": include, "page_size": size, "resolve_uri": False}
        return self.call("GET", "api/tasks/", project=project, query=orjson.dumps(query).decode(), **options)

    def _refused(self) -> ParakhError:
        return ParakhError(
            f"Label Studio at {self.url} refused the token. Set LABEL_STUDIO_API_KEY to a current one, "
            "from its Account & Settings page."
        )


def _greater(column: str, kind: str, value: object) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": "greater", "type": kind, "value": value}


def _detail(content: bytes) -> str | None:
    try:
        reply = orjson.loads(content)
        return str(reply.get("validation_errors") or reply["detail"])[:300]
    except ValueError, KeyError, AttributeError:
        return None
