"""Finds a model's files in a folder, and downloads them from a Hugging Face hub."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import trio

from camoufox_client import paths
from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.config.schema import DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL
from camoufoxd.content.retrieval.model import NoModel
from camoufoxd.loading.browser_files import file_by_browser
from camoufoxd.loading.web_client import WebClient
from camoufoxd.web.response import is_error
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers

_TOKENIZER = "tokenizer.json"
_SAFETENSORS = "model.safetensors"
# Unlike an ONNX file, safetensors do not say what the network is.
_CONFIG = "config.json"
# In order of preference.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
    _SAFETENSORS,
)
CHECKSUMS = {
    DEFAULT_MODEL: {
        _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        _WEIGHTS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    DEFAULT_MULTILINGUAL_MODEL: {
        _TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        _SAFETENSORS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        _CONFIG: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    },
}
_MAX_BYTES = 2**30


def models_folder() -> Path:
    """Daemons on other sockets share it."""
    return Path(paths.cache_dir(), "models")


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~"))


def folder_of(model: str) -> Path:
    if is_folder(model):
        return Path(os.path.expanduser(model))
    return models_folder() / model.replace("/", "--")


def files_of(model: str) -> tuple[Path, Path] | None:
    """The weights and the tokenizer, if all that they need is there."""
    folder = folder_of(model)
    for name in _WEIGHTS:
        needed = [name, _TOKENIZER, _CONFIG] if name == _SAFETENSORS else [name, _TOKENIZER]
        if all(os.path.isfile(folder / each) for each in needed):
            return folder / name, folder / _TOKENIZER
    return None


def url_of(model: str, name: str) -> str:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    repository, _, revision = model.partition("@")
    return f"{hub.rstrip('/')}/{repository}/resolve/{revision or 'main'}/{name}"


def is_intact(model: str, name: str, file: Path) -> bool:
    """Only the default models' checksums are known."""
    if not (expected := CHECKSUMS.get(model, {}).get(name)):
        return True
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() == expected


def remove_damaged(model: str) -> None:
    for name in CHECKSUMS.get(model, ()):
        file = folder_of(model) / name
        if file.exists() and not is_intact(model, name, file):
            file.unlink()


@dataclass
class Hub:
    """Requests take the way that pages do: through the guard and any proxy, or the gateway."""

    web_client: WebClient
    workers: Workers

    async def download(self, call: Call, model: str) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
            raise NoModel("the model has not been downloaded, and HF_HUB_OFFLINE is set")
        if model == DEFAULT_MULTILINGUAL_MODEL and not call.config.allows_plain_http:
            raise NoModel(
                "the model for other languages is too large to come through a gateway; put it in "
                "a folder, and name that in ranking.multilingualModel"
            )
        await self._save_first(call, model, [_TOKENIZER])
        weights = [name for name in _WEIGHTS if name in CHECKSUMS.get(model, _WEIGHTS)]
        if await self._save_first(call, model, weights) == _SAFETENSORS:
            await self._save_first(call, model, [_CONFIG])

    async def _save_first(self, call: Call, model: str, names: list[str]) -> str:
        """Saves the first of these files that the hub has, and returns its name."""
        models_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=models_folder()) as folder:
            draft = Path(folder, "draft")
            for name in names:
                if (status := await self._fetch(call, url_of(model, name), draft)) != 404:
                    break
            if is_error(status):
                raise NoModel(f"the model's hub answered HTTP {status} for {names[0]}")
            if not await trio.to_thread.run_sync(is_intact, model, name, draft):
                raise NoModel(f"the hub's {name} has the wrong checksum")
            (folder_of(model) / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder_of(model) / name)
        return name

    async def _fetch(self, call: Call, url: str, file: Path) -> int | None:
        """Writes the answer to `file`, and returns its status."""
        if not call.config.allows_plain_http:
            call.progress("Downloading the ranking model through the gateway, once")
            with call.time_limit():
                raw = await file_by_browser(self.web_client, self.workers, call, parse(url), "")
            await trio.Path(file).write_bytes(raw.response.body)
            return raw.response.status
        # A mirror that the user names may well be private.
        is_mirror = bool(os.environ.get("HF_ENDPOINT"))
        size = 0
        with call.time_limit() as limit:
            async with (
                self.web_client.stream(call, url, trusted=is_mirror) as arriving,
                await trio.open_file(file, "wb") as output,
            ):
                while piece := await arriving.read():
                    size += await output.write(piece)
                    if size > _MAX_BYTES:
                        raise CamoufoxError("too_large", "The model is over 1 GB.")
                    limit.relative_deadline = call.timeout
                    call.progress(f"Downloading the ranking model, once: {size >> 20} MB")
        return arriving.head.status
