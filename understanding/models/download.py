"""Fetches a repository's files from the model hub, going on from where an earlier try stopped.

The hub's own client starts each file from zero, and does so in threads that hold up exit.
"""

import hashlib
import logging
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import HfApi, constants, get_session, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

log = logging.getLogger(__name__)
WANTED = ("*.json", "model.safetensors", "model.bin", "vocabulary.*")
constants.HF_HUB_DISABLE_TELEMETRY = True  # or each request describes this machine


class Damaged(Exception):
    """What arrived is not what the hub listed."""


def in_hub_cache(name: str) -> Path | None:
    """A copy that the hub's own client has fetched."""
    for needed in (("model.safetensors", "config.json", "tokenizer.json"), ("model.bin", "config.json")):
        found = [try_to_load_from_cache(name, file) for file in needed]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
    return None


def download(name: str, folder: Path) -> None:
    """`folder` appears once all is there. The caller keeps other processes out."""
    listing = HfApi().model_info(name, files_metadata=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
    unfinished = folder.with_name(f"{folder.name}.part")
    revision = unfinished / hashlib.sha256(str(listing.sha).encode()).hexdigest()[:12]
    revision.mkdir(parents=True, exist_ok=True)
    for other in set(unfinished.iterdir()) - {revision}:
        shutil.rmtree(other)
    log.info("Downloading %s", name)
    for file in listing.siblings or ():
        path = revision / file.rfilename
        if path.parent == revision and any(fnmatch(path.name, wanted) for wanted in WANTED):
            _complete(path, hf_hub_url(name, path.name, revision=listing.sha), file.size)
            _verify(path, file.size, file.lfs.sha256 if file.lfs else None)
    revision.rename(folder)
    with suppress(OSError):
        unfinished.rmdir()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _complete(path: Path, url: str, size: int | None) -> None:
    """A broken connection is made again for as long as each one gets further."""
    while size is None or not path.exists() or _size(path) < size:
        before = _size(path)
        try:
            _append(path, url, size)
            return
        except Exception:
            if _size(path) <= before:
                raise


def _append(path: Path, url: str, size: int | None) -> None:
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if held := _size(path):
        headers["Range"] = f"bytes={held}-"
    with get_session().stream("GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing lies past what is here
        response.raise_for_status()
        resumes = response.status_code == HTTPStatus.PARTIAL_CONTENT  # a mirror may send the whole file instead
        with (
            path.open("ab" if resumes else "wb") as file,
            tqdm(
                desc=path.name, total=size, initial=held * resumes, unit="B", unit_scale=True, delay=2, disable=None
            ) as bar,
        ):
            for chunk in response.iter_bytes():
                bar.update(file.write(chunk))
                file.flush()


def _verify(path: Path, size: int | None, sha256: str | None) -> None:
    with path.open("rb") as file:
        is_whole = size in (None, _size(path)) and sha256 in (None, hashlib.file_digest(file, "sha256").hexdigest())
    if not is_whole:
        path.unlink()
        raise Damaged
