"""Finds a model's files in a folder, and downloads them from a Hugging Face hub."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import trio

from camoufox_client import paths
from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.config.schema import DEFAULT_MODEL
from camoufoxd.content.retrieval.model import NoModel
from camoufoxd.loading.browser_files import file_by_browser
from camoufoxd.loading.web_client import WebClient
from camoufoxd.web.response import Response, is_error
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers

_TOKENIZER = "tokenizer.json"
# In order of preference.
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
CHECKSUMS = {
    DEFAULT_MODEL: {
        _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        _GRAPHS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    }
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
    """The graph and the tokenizer, if both are there."""
    folder = folder_of(model)
    for name in _GRAPHS:
        if os.path.isfile(folder / name) and os.path.isfile(folder / _TOKENIZER):
            return folder / name, folder / _TOKENIZER
    return None


def url_of(model: str, name: str) -> str:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    repository, _, revision = model.partition("@")
    return f"{hub.rstrip('/')}/{repository}/resolve/{revision or 'main'}/{name}"


def is_intact(model: str, name: str, data: bytes) -> bool:
    """Only the default model's checksums are known."""
    expected = CHECKSUMS.get(model, {}).get(name)
    return expected is None or hashlib.sha256(data).hexdigest() == expected


def remove_damaged(model: str) -> None:
    for name in CHECKSUMS.get(model, ()):
        file = folder_of(model) / name
        if file.exists() and not is_intact(model, name, file.read_bytes()):
            file.unlink()


def save(model: str, name: str, data: bytes) -> None:
    if not is_intact(model, name, data):
        raise NoModel(f"the hub's {name} has the wrong checksum")
    paths.write_atomically(folder_of(model) / name, data, 0o644)


@dataclass
class Hub:
    """Requests take the way that pages do: through the guard and any proxy, or the gateway."""

    web_client: WebClient
    workers: Workers

    async def download(self, call: Call, model: str) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
            raise NoModel("the model has not been downloaded, and HF_HUB_OFFLINE is set")
        for names in ((_TOKENIZER,), _GRAPHS):
            for name in names:
                response = await self._get(call, url_of(model, name))
                if response.status != 404:
                    break
            if is_error(response.status):
                raise NoModel(f"the model's hub answered HTTP {response.status} for {names[0]}")
            await trio.to_thread.run_sync(save, model, name, response.body)

    async def _get(self, call: Call, url: str) -> Response:
        if not call.config.allows_plain_http:
            call.progress("Downloading the ranking model through the gateway, once")
            with call.time_limit():
                raw = await file_by_browser(self.web_client, self.workers, call, parse(url), "")
            return raw.response
        # A mirror that the user names may well be private.
        is_mirror = bool(os.environ.get("HF_ENDPOINT"))
        body = bytearray()
        with call.time_limit() as limit:
            async with self.web_client.stream(call, url, trusted=is_mirror) as arriving:
                while piece := await arriving.read():
                    body += piece
                    if len(body) > _MAX_BYTES:
                        raise CamoufoxError("too_large", "The model is over 1 GB.")
                    limit.relative_deadline = call.timeout
                    call.progress(f"Downloading the ranking model, once: {len(body) >> 20} MB")
        arriving.head.body = bytes(body)
        return arriving.head
