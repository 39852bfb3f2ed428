"""A score that is open: its file's tree, and the song that was read from it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gagast.files import StrPath
from gagast.scores import document
from gagast.scores.lines import find_line_ends, lines_of
from gagast.scores.repeats import read_bars
from gagast.scores.timeline import Timeline
from gagast.scores.verses import Strand, read_strands
from gagast.song import Song, Verse


@dataclass(frozen=True)
class Score:
    name: str
    tree: document.Tree
    """Never changed: writers work on a copy."""
    digest: str
    """The SHA-256 of the file."""
    song: Song


def sung_parts(tree: document.Tree) -> Iterator[tuple[str, list[Strand], list[float]]]:
    """Each part that has words: its id, its verses, and the times at which its sections end."""
    for part, measures in document.part_measures(tree).items():
        if any(measure.find("note/lyric") is not None for _, measure in measures):
            timeline, bars = Timeline(part, measures), read_bars(measures)
            sections = [end for bar, end in zip(bars, timeline.starts[1:], strict=True) if bar.closes_section]
            yield part, read_strands(timeline, bars), sections


def _verses(tree: document.Tree) -> Iterator[Verse]:
    names = {part.get("id"): part.findtext("part-name") or "" for part in tree.iterfind("part-list/score-part")}
    for part, strands, sections in sung_parts(tree):
        name = " ".join(names.get(part, "").split())
        for strand, ends in zip(strands, find_line_ends([each.syllables for each in strands], sections), strict=True):
            yield Verse(part, name, strand.voice, strand.row, lines_of(strand.syllables, ends))


def parse_score(content: bytes, name: str) -> Score:
    tree = document.parse(content, name)
    song = Song(document.title(tree) or Path(name).stem, tuple(_verses(tree)))
    return Score(name, tree, hashlib.sha256(content).hexdigest(), song)


def read_score(path: StrPath) -> Score:
    return parse_score(document.read_bytes(Path(path)), str(path))
