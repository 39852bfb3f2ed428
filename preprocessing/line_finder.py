"""line_finder.py SCORES: fit the line finder to the model-labelled line ends in data/line_ends.tsv.

Each part is also seen without its punctuation and without its capitals, as many lead sheets are typed.
A fifth of the files are held out, and their F1 is printed.
"""

import csv
import json
import sys
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from gagast.scores import document, lines
from gagast.scores.line_cues import own_cues
from gagast.scores.score import sung_parts
from gagast.song import Syllable

HIDDEN = 12


class Part(NamedTuple):
    verses: list[list[Syllable]]
    cues: list[np.ndarray]
    ends: list[set[int]]
    """Empty for a verse that has no labels."""
    held_out: bool
    as_written: bool


def read_parts(folder: Path) -> list[Part]:
    with Path("data/line_ends.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = {(r["score"], r["part"], r["voice"], r["row"]): set(map(int, r["last_notes"].split())) for r in rows}
    parts = []
    for name in sorted({row["score"] for row in rows}):
        for part, strands, sections in sung_parts(document.parse((folder / name).read_bytes(), name)):
            marks = [labels.get((name, part, strand.voice, strand.row), set()) for strand in strands]
            ends = [
                {end for end, syllable in enumerate(strand.syllables, 1) if syllable.notes[0].index in notes}
                for strand, notes in zip(strands, marks, strict=True)
            ]
            for bare, lower in ((False, False), (True, False), (False, True), (True, True)):
                verses = [
                    [
                        replace(s, closing=s.closing * (not bare), text=s.text.lower() if lower else s.text)
                        for s in each.syllables
                    ]
                    for each in strands
                ]
                cues = [own_cues(verse, sections) for verse in verses]
                parts.append(Part(verses, cues, ends, zlib.crc32(name.encode()) % 5 == 0, not (bare or lower)))
    return parts


def fit_network(parts: list[Part], cues: list[list[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    rows = [
        (row, end in ends, 1.0 if part.as_written else 0.25)
        for part, part_cues in zip(parts, cues, strict=True)
        for ends, verse_cues in zip(part.ends, part_cues, strict=True)
        for end, row in enumerate(verse_cues[:-1], 1)
        if ends and not part.held_out
    ]
    x, y, weight = (torch.tensor(np.array(column), dtype=torch.float32) for column in zip(*rows, strict=True))
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(x.shape[1], HIDDEN), torch.nn.Tanh(), torch.nn.Linear(HIDDEN, 1))
    optimiser = torch.optim.Adam(network.parameters(), 0.03, weight_decay=3e-4)
    for _ in range(400):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(network(x)[:, 0], y, weight).backward()
        optimiser.step()
    hidden, hidden_bias, output, output_bias = (each.detach().numpy() for each in network.parameters())
    return np.vstack([hidden.T, hidden_bias]), np.append(output, output_bias)


def held_out_f1(parts: list[Part], cues: list[list[np.ndarray]], weights: dict[str, Any]) -> float:
    right = total = 0
    for part, part_cues in zip(parts, cues, strict=True):
        for verse, ends, verse_cues in zip(part.verses, part.ends, part_cues, strict=True):
            if ends and part.held_out:
                found = lines.best_ends(
                    verse, lines.end_odds(verse, verse_cues, weights), weights["lengths"], weights["evenness"]
                )
                right, total = right + 2 * len(ends.intersection(found)), total + len(ends) + len(found)
    return right / total


def main() -> None:
    parts = read_parts(Path(sys.argv[1]))
    weights: dict[str, Any] = {"evenness": np.array([0.5, 1.0]), "trust": np.array(1.0)}
    weights["own_hidden"], weights["own_output"] = fit_network(parts, [part.cues for part in parts])
    cues = [lines.second_cues(part.verses, part.cues, weights) for part in parts]
    weights["shared_hidden"], weights["shared_output"] = fit_network(parts, cues)
    sizes = [size for part in parts for ends in part.ends for size in np.diff([0, *sorted(ends)])]
    counts = np.convolve(np.bincount(sizes, minlength=lines.LONGEST + 2), [0.25, 0.5, 0.25], "same") + 2
    weights["lengths"] = np.log(counts / counts.max())[1 : lines.LONGEST + 1]
    for name, kept in (("as written", True), ("stripped", False)):
        chosen = [i for i, part in enumerate(parts) if part.as_written == kept]
        print(f"held-out F1, {name}: {held_out_f1([parts[i] for i in chosen], [cues[i] for i in chosen], weights):.3f}")
    rows = (
        f"{json.dumps(name)}: {json.dumps(values.astype(float).round(3).tolist())}" for name, values in weights.items()
    )
    lines.WEIGHTS.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
