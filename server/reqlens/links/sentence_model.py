"""Runs an ONNX sentence model that the user names, and caches its vectors."""

import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reqlens.errors import ReqlensError
from reqlens.index.cache import cache_folder, make_cache_folder
from reqlens.numeric.vectors import Floats
from reqlens.progress import Progress
from reqlens.text.fingerprints import text_digest

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
LONGEST_INPUT = 256
_HUB_NAME = re.compile(r"[\w-][\w.-]*/[\w.-]+")


class SentenceModel:
    def __init__(self, name: str, root: Path) -> None:
        self.name = name
        self._folder = root / os.path.expanduser(name)
        self._vectors: dict[str, bytes] = {}

    @property
    def is_loaded(self) -> bool:
        return "_model" in vars(self)

    def has(self, text: str) -> bool:
        return text_digest(text) in self._vectors

    def missing(self, texts: Sequence[str]) -> list[str]:
        unknown = {text_digest(t): t for t in texts if not self.has(t)}
        with suppress(sqlite3.Error, OSError), closing(self._database()) as database:
            for key in list(unknown):
                if row := database.execute("SELECT v FROM vectors WHERE k = ?", (key,)).fetchone():
                    self._vectors[key] = row[0]
                    del unknown[key]
        return list(unknown.values())

    def compute(self, texts: Sequence[str], progress: Progress) -> None:
        texts = self.missing(texts)  # an earlier job may have had some of them too
        for done, text in enumerate(texts, 1):
            key = text_digest(text)
            self._vectors[key] = self._embed(text).tobytes()
            with suppress(sqlite3.Error, OSError), closing(self._database()) as database, database:
                database.execute("REPLACE INTO vectors VALUES (?, ?)", (key, self._vectors[key]))
            progress(done, len(texts))

    def table(self, texts: Sequence[str]) -> Floats:
        return np.stack([np.frombuffer(self._vectors[text_digest(t)], np.float32) for t in texts])

    def _database(self) -> sqlite3.Connection:
        local = (self._folder / name for name in _MODEL_FILES)
        version = [(str(file), file.stat().st_mtime_ns) for file in local if file.exists()]
        make_cache_folder()
        file = cache_folder() / f"{text_digest(f'{self.name}{version}')}.sqlite"
        file.touch()  # or it would be pruned as unused
        database = sqlite3.connect(file)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (k TEXT PRIMARY KEY, v BLOB)")
        return database

    def _embed(self, text: str) -> Floats:
        tokenizer, session = self._model
        tokens = tokenizer.encode(text)
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {x.name: np.array([offered[x.name]], np.int64) for x in session.get_inputs()}
        mean = np.atleast_2d(session.run(None, inputs)[0][0]).mean(axis=0)
        return np.asarray(mean / max(np.linalg.norm(mean), 1e-9), np.float32)

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            folder = self._folder if self._folder.is_dir() else self._download()
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=LONGEST_INPUT)
            onnxruntime.disable_telemetry_events()
            model = next((folder / n for n in _MODEL_FILES if (folder / n).exists()), folder)
            return tokenizer.compile(), onnxruntime.InferenceSession(
                model, providers=["CPUExecutionProvider"]
            )
        except ImportError as error:
            raise ReqlensError(
                f"The embedding model {self.name!r} needs the extra: "
                'run `pip install ".[embeddings]"` in reqlens\'s folder.'
            ) from error
        except Exception as error:  # the three libraries share no narrower class
            raise ReqlensError(
                f"The embedding model {self.name!r} did not load: {error}"
            ) from error

    def _download(self) -> Path:
        if not _HUB_NAME.fullmatch(self.name):
            raise FileNotFoundError("it is neither a folder nor a name of the form owner/model")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        paths = [
            cached if isinstance(cached := try_to_load_from_cache(self.name, file), str)
            else hf_hub_download(self.name, file)
            for file in ("tokenizer.json", _MODEL_FILES[0])
        ]  # fmt: skip
        return Path(paths[0]).parent
