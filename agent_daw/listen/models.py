"""From a model's name or folder to a folder that faster-whisper can load."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path

from faster_whisper import available_models, download_model
from filelock import FileLock
from huggingface_hub import snapshot_download
from loguru import logger
from platformdirs import user_cache_path

from agent_daw.listen import checkpoint

DEFAULT_MODEL = "openai/whisper-small"

_CONVERTED = "model.bin"
_CACHE_VERSION = 1


def model_folder(model: str) -> Path:
    """Download and convert `model` if that has not been done. Afterwards no network is used."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        try:
            folder = _fetch(model, offline=True)
        except OSError:
            logger.info("Downloading {}. This happens once.", model)
            folder = _fetch(model, offline=False)
    return folder if (folder / _CONVERTED).exists() else _converted(folder)


def _fetch(name: str, *, offline: bool) -> Path:
    if name in available_models():
        folder = Path(download_model(name, local_files_only=offline))
    else:
        files = [*checkpoint.FILES, _CONVERTED, "vocabulary.*"]
        folder = Path(snapshot_download(name, allow_patterns=files, local_files_only=offline))
    if not (folder / _CONVERTED).exists():
        for file in checkpoint.FILES:
            (folder / file).stat()  # An interrupted download leaves some out.
    return folder


def _converted(source: Path) -> Path:
    weights = (source / checkpoint.WEIGHTS).resolve()
    about = weights.stat()
    key = hashlib.sha256(repr((str(weights), about.st_size, about.st_mtime_ns)).encode())
    cache = user_cache_path("agent-daw") / f"models-{_CACHE_VERSION}"
    cache.mkdir(parents=True, exist_ok=True)
    target = cache / key.hexdigest()[:16]
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            logger.info("Converting the model. This happens once.")
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                (staged := Path(scratch, "model")).mkdir()
                checkpoint.convert(source, staged)
                staged.rename(target)
    return target
