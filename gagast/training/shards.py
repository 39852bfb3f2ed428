"""Tokenised rows on disk, read through memory maps.

NAME.tokens holds every sequence end to end as uint16, and NAME.ends where each one ends, as int64.
A row is one sequence for each of its corpus's languages.
"""

import json
from array import array
from pathlib import Path
from typing import Any

import numpy as np

from gagast.errors import GagastError
from gagast.files import reading

FORMAT = 1


class ShardWriter:
    def __init__(self, folder: Path, name: str, split: str) -> None:
        paths = [folder / f"{name}.{split}.{kind}" for kind in ("tokens", "ends")]
        for path in paths:
            path.unlink(missing_ok=True)  # A run that has the old file mapped keeps it.
        self._tokens, self._ends = (path.open("wb") for path in paths)
        self._written = 0
        self.rows = 0

    def add(self, row: list[list[int]]) -> None:
        for tokens in row:
            self._written += len(tokens)
            self._tokens.write(array("H", tokens))
            self._ends.write(array("q", [self._written]))
        self.rows += 1

    def close(self) -> None:
        self._tokens.close()
        self._ends.close()


def read_manifest(folder: Path, name: str) -> dict[str, Any] | None:
    """What `prepare` recorded once it had finished a corpus."""
    path = folder / f"{name}.json"
    with reading(path):
        return json.loads(path.read_bytes()) if path.exists() else None


class Shard:
    def __init__(self, folder: Path, name: str, split: str) -> None:
        manifest = read_manifest(folder, name)
        if manifest is None:
            raise GagastError(f"{folder} has no corpus named {name}; run gagast prepare first.")
        self.languages: list[str] = manifest["languages"]
        self.domain: str = manifest["domain"]
        self._rows: int = manifest[split]
        if self._rows:
            with reading(folder / name):
                self._tokens = np.asarray(np.memmap(folder / f"{name}.{split}.tokens", np.uint16, "r"))
                self._ends = np.asarray(np.memmap(folder / f"{name}.{split}.ends", np.int64, "r"))

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, row: int) -> dict[str, list[int]]:
        return {
            language: self._tokens[self._ends[i - 1] if i else 0 : self._ends[i]].tolist()
            for i, language in enumerate(self.languages, row * len(self.languages))
        }
