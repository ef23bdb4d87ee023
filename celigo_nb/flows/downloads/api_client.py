"""Reads the platform's REST API. It only ever sends GET, and only to the region's own origin."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any

import httpx

from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.downloads.files import MAX_FILE_BYTES
from celigo_nb.flows.downloads.reading import parsed
from celigo_nb.flows.downloads.regions import REGIONS
from celigo_nb.secret_names import MASK

TIMEOUT_SECONDS = 30
MAX_WAIT_SECONDS = 60
MAX_ATTEMPTS = 6
MAX_PAGES = 1000
_UNAVAILABLE = (400, 403, 404, 410, 422)
"""The statuses that refuse one request, and say nothing of the next."""


class UnavailableError(CeligoError):
    """The account has no such document, or the token may not read it."""


def _token() -> str:
    """The API token. It is read at each use, so that nothing keeps it for a repr or a traceback to show."""
    return os.environ.get("CELIGO_API_TOKEN", "").strip()


def _authorised(request: httpx.Request) -> httpx.Request:
    request.headers["Authorization"] = f"Bearer {_token()}"
    return request


class ApiClient:
    def __init__(self, region: str) -> None:
        if region not in REGIONS:
            raise CeligoError(f'There is no region "{region}". {suggest(str(region), REGIONS)}')
        if not _token():
            raise CeligoError("Set the environment variable CELIGO_API_TOKEN to an API token, then start Jupyter.")
        if not re.fullmatch("[!-~]+", _token()):
            raise CeligoError("CELIGO_API_TOKEN holds a space or a character that no token has. Copy it again.")
        self._region, self._origin = region, httpx.URL(REGIONS[region])
        self._client = httpx.Client(auth=_authorised, timeout=TIMEOUT_SECONDS, headers={"Accept": "application/json"})

    def close(self) -> None:
        self._client.close()

    def document(self, family: str, document_id: str) -> Document:
        url = self._origin.join(f"/v1/{family}/{document_id}")
        body, _ = self._get(url)
        if body is None:
            raise UnavailableError(f"GET {url.path} gave no document.")
        if not isinstance(body, dict) or body.get("_id") != document_id:
            raise CeligoError(f"GET {url.path} gave something other than that document.")
        return body

    def documents(self, family: str) -> list[Document]:
        url: httpx.URL | None = self._origin.join(f"/v1/{family}")
        documents: dict[str, Document] = {}
        seen: set[httpx.URL] = set()
        while url is not None:
            _note_page(url, seen, f"/v1/{family}")
            page, url = self._get(url)
            if not isinstance(page, list | None) or not all(map(_is_document, page or [])):
                raise CeligoError(f"GET /v1/{family} gave something other than a list of documents.")
            documents |= {each["_id"]: each for each in page or []}
        return list(documents.values())

    def get(self, path: str) -> Any:
        return self._get(self._origin.join(path))[0]

    def entries(self, path: str, field: str) -> Iterator[dict[str, Any]]:
        """The objects under `field`, in a list that pages by `nextPageURL`. A page can be empty and not the last."""
        url: httpx.URL | None = self._origin.join(path)
        seen: set[httpx.URL] = set()
        while url is not None:
            _note_page(url, seen, path)
            page = self._get(url)[0] or {}
            entries = page.get(field) or [] if isinstance(page, dict) else None
            if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
                raise CeligoError(f"GET {path} gave something other than a list under {field}.")
            yield from entries
            url = self._within_origin(url, str(following)) if (following := page.get("nextPageURL")) else None

    def _get(self, url: httpx.URL) -> tuple[Any, httpx.URL | None]:
        """The body, and the address of the next page."""
        label = f"GET {url.path}"
        for attempt in range(1, MAX_ATTEMPTS + 1):
            response, content = self._send(url)
            if response.has_redirect_location:
                url = self._within_origin(url, response.headers["Location"])
            elif response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                _wait(response.headers.get("Retry-After", ""), attempt)
            elif not response.is_success:
                raise self._refusal(label, response.status_code, content)
            else:
                link = response.links.get("next")
                body = parsed(content, label) if content else None
                return body, self._within_origin(url, link["url"]) if link else None
        raise CeligoError(f"{label} is redirected too many times.")

    def _send(self, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        try:
            with self._client.stream("GET", url) as response:
                return response, _body(response).replace(_token().encode(), MASK.encode())
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error).replace(_token(), MASK) or type(error).__name__
        # Outside the handler, so that the error does not carry the request along as its context.
        raise CeligoError(f"Cannot read from {self._origin.host}: {reason}.")

    def _within_origin(self, url: httpx.URL, reference: str) -> httpx.URL:
        try:
            target = url.join(reference)
        except (httpx.InvalidURL, ValueError):
            target = httpx.URL()
        if (target.scheme, target.netloc) != (self._origin.scheme, self._origin.netloc):
            raise CeligoError(f"GET {url.path} points away from {self._origin}. The token is sent nowhere else.")
        return target

    def _refusal(self, label: str, status: int, content: bytes) -> CeligoError:
        if status == httpx.codes.UNAUTHORIZED:
            return CeligoError(
                f"{self._origin.host} refused the token in CELIGO_API_TOKEN (401). Check that it is current, and "
                f'that its account is in the region "{self._region}". The regions are {", ".join(REGIONS)}.'
            )
        kind = UnavailableError if status in _UNAVAILABLE else CeligoError
        return kind(f"{label} failed with status {status}. {_explanation(content):.300}".strip())


class _SavedAnswers(ApiClient):
    """Reads a dict of the API's answers by path, with no token and no network."""

    def __init__(self, answers: Mapping[str, Any]) -> None:
        self._answers, self._origin = answers, httpx.URL(REGIONS["us"])

    def close(self) -> None:
        """It has opened nothing."""

    def _send(self, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        if (path := url.raw_path.decode()) not in self._answers:
            return httpx.Response(httpx.codes.NOT_FOUND), b""
        try:
            return httpx.Response(httpx.codes.OK), json.dumps(self._answers[path]).encode()
        except (TypeError, ValueError) as error:
            raise CeligoError(f"The account's answer for {path} is not JSON: {error}.") from None


def client_for(region: str, account: Any) -> ApiClient:
    if account is None:
        return ApiClient(region)
    if not isinstance(account, Mapping):
        raise CeligoError("account stands in for a real one, as samples.account() does. Leave it out to read your own.")
    return _SavedAnswers(account)


def _note_page(url: httpx.URL, seen: set[httpx.URL], path: str) -> None:
    if url in seen or len(seen) >= MAX_PAGES:
        raise CeligoError(f"The pages of GET {path} never end.")
    seen.add(url)


def _is_document(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("_id"), str)


def _body(response: httpx.Response) -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise CeligoError(f"The answer to GET {response.url.path} is over {MAX_FILE_BYTES >> 20} MB.")
    return bytes(content)


def _wait(retry_after: str, attempt: int) -> None:
    seconds = float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else attempt
    if seconds > MAX_WAIT_SECONDS or attempt == MAX_ATTEMPTS:
        raise CeligoError(f"The account is over its rate limit (429). Try again in {seconds:,.0f} seconds or more.")
    time.sleep(seconds)


def _explanation(content: bytes) -> str:
    try:
        return " ".join(str(each["message"]) for each in parsed(content, "")["errors"])
    except (CeligoError, KeyError, TypeError):
        return ""
