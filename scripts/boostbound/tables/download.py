"""Fetches a missing table from the first address that has it."""

import shutil
import tempfile
import threading
import zipfile
from concurrent.futures import Future
from pathlib import Path

import requests

from boostbound.errors import UserError
from boostbound.files import written_whole
from boostbound.tables.formats.source import DELIMITED, content_digest, open_table

PATIENCE_SECONDS = 18  # for all addresses together to start answering


def download(urls: list[str], path: Path, sha256: str | None) -> list[str]:
    """Put the table at `path`, and return why each address before the good one failed.

    It raises only if some address sent a file with the wrong hash and none sent the right one.
    """
    failures, wrong = [], []
    with tempfile.TemporaryDirectory() as folder:
        for url in urls:
            fetched = Path(folder, path.name)
            try:
                _fetch(url, fetched, PATIENCE_SECONDS / len(urls))
            except (requests.RequestException, TimeoutError) as error:
                failures.append(f"{url} did not deliver ({type(error).__name__})")
                continue
            unpack = path.suffix in DELIMITED and zipfile.is_zipfile(fetched)
            if unpack:
                fetched = fetched.replace(Path(folder, "download.zip"))
            if sha256 and (found := content_digest(fetched)) != sha256.lower():
                wrong.append(f"{url} sent a file with SHA-256 {found}, not {sha256}")
                continue
            if not path.exists():  # the user may have put it there meanwhile
                _save(fetched, path, unpack)
            return failures + wrong
    if wrong:
        raise UserError("; ".join(wrong) + ". Nothing was saved.")
    return failures


def _save(fetched: Path, path: Path, unpack: bool) -> None:
    with written_whole(path) as scratch:
        if unpack:
            with open_table(fetched) as (stream, _), scratch.open("wb") as file:
                shutil.copyfileobj(stream, file)
        else:
            shutil.copyfile(fetched, scratch)


def _fetch(url: str, target: Path, patience: float) -> None:
    answer: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            answer.set_result(requests.get(url, stream=True, timeout=patience))
        except requests.RequestException as error:
            answer.set_exception(error)

    # A thread asks, because the time-out of `requests` does not cover a silent name server.
    threading.Thread(target=ask, daemon=True).start()
    with answer.result(timeout=patience) as response, target.open("wb") as file:
        response.raise_for_status()
        for chunk in response.iter_content(2**20):
            file.write(chunk)
