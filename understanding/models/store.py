"""Gets a model onto this machine, in the form that CTranslate2 runs."""

import atexit
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from typing import Literal

from filelock import FileLock
from platformdirs import user_cache_path

Kind = Literal["whisper", "encoder"]


class ModelUnavailable(Exception):
    """The text says why, and is safe to log."""


class DownloadFailed(ModelUnavailable):
    """For a reason that may pass, such as the network."""


def _cached(name: str) -> Path:
    return user_cache_path("kept") / "models" / name.strip("/").replace("/", "--").replace(":", "")


def _downloaded(name: str) -> Path:
    return _cached(name).with_name(f"{_cached(name).name}--published")


def is_here(name: str) -> bool:
    """Whether it loads with no download."""
    return _cached(name).is_dir() or Path(name).is_dir()


def model_folder(name: str, kind: Kind, tuning: Path | None = None) -> Path:
    """`name` is a folder or a Hugging Face repository. This blocks, at first for the whole download.

    `tuning` is a file of changes to the publisher's weights. What an earlier such file made is removed.
    """
    if (Path(name) / "model.bin").is_file():
        return Path(name)
    tuned = f"--tuned-{sha256(tuning.read_bytes()).hexdigest()[:12]}" if tuning else ""
    stem = _cached(name).name
    folder = _cached(name).with_name(stem + tuned)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            _convert(published(name), folder, kind, tuning)
            if kind == "whisper":  # an encoder's download is needed again by each retrained reader
                shutil.rmtree(_downloaded(name), ignore_errors=True)
            for earlier in folder.parent.glob(f"{stem}--tuned-*/") if tuning else ():
                if earlier != folder:
                    shutil.rmtree(earlier, ignore_errors=True)
    return folder


def published(name: str) -> Path:
    """The folder of a model's files as its publisher gives them."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    from understanding.models.download import download, in_hub_cache

    folder = _downloaded(name)
    try:
        if not folder.is_dir() and (cached := in_hub_cache(name)):
            return cached
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                download(name, folder)
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ModelUnavailable(f"{name} is neither a folder nor a repository that the hub offers") from error
    except Exception as error:  # the hub client raises its own, httpx's and the file system's
        raise DownloadFailed(f"{name} could not be downloaded ({type(error).__name__})") from error
    return folder


def _convert(source: Path, folder: Path, kind: Kind, tuning: Path | None) -> None:
    unfinished = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(unfinished, ignore_errors=True)
    if (source / "model.bin").is_file():
        shutil.copytree(source, unfinished)
    else:
        # In a process of its own, which gives back the gigabytes that full-precision weights take.
        command = [sys.executable, "-P", "-m", "understanding.models.conversion", kind, str(source), str(unfinished)]
        command += [str(tuning)] if tuning else []
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
            atexit.register(child.kill)
            _, complaint = child.communicate()
            atexit.unregister(child.kill)
        if child.returncode:
            reason = (complaint.strip().splitlines() or ["it was stopped"])[-1]
            raise ModelUnavailable(f"{folder.name} is not a {kind} model that Kept can convert ({reason})")
    unfinished.rename(folder)
