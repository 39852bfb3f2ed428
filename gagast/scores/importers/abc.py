"""ABC tunes. music21 reads the notes of one voice; the voices and the `w:` lyrics are taken apart here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import music21
from music21 import abcFormat

from gagast.errors import GagastError

_FIELD = re.compile(r"([A-Za-z+]):\s*(.*)")
_LYRIC_TOKEN = re.compile(r"(?:\\-|[^\s\-_*|])+-?|[-_*|]")
_VERSION = (2, 1, 0)


@dataclass
class _Voice:
    fields: str = ""
    music: list[str] = field(default_factory=list)
    words: dict[int, list[str]] = field(default_factory=dict)
    """The `w:` lines under each line of music."""
    goes_on: bool = False

    def gather(self, words: str) -> None:
        """Words too many for the line above them belong also to the wordless lines before it."""
        count = len(_LYRIC_TOKEN.findall(words.replace("|", " ")))
        while len(self.music) > 1 and not {len(self.music) - 1, len(self.music) - 2} & self.words.keys():
            if count <= len(_bars_of_notes(self.music[-1])) + 1:
                break
            self.music[-2:] = ["\n".join(self.music[-2:])]


def _take_apart(text: str, name: str) -> tuple[dict[str, list[str]], dict[str, _Voice]]:
    header: dict[str, list[str]] = {}
    voices: dict[str, _Voice] = {}
    voice, in_text = _Voice(), False
    for raw in text.splitlines():
        in_text = raw.startswith("%%begintext") or (in_text and not raw.startswith("%%endtext"))
        line = "" if in_text else re.sub(r"(?<!\\)%.*", "", raw).strip()
        if inline := re.match(r"\[V:\s*([^\s\]]+)[^\]]*\]", line):
            voice, line = voices.setdefault(inline[1], _Voice()), line[inline.end() :]
        key, value = match.groups() if (match := _FIELD.fullmatch(line)) else ("", line)
        if key == "X" and "K" in header:
            raise GagastError(f"{name} holds several tunes; put the one to translate in a file of its own.")
        if key == "V":
            voice = voices.setdefault((value.split() or [""])[0], _Voice())
            voice.fields += f" {value}"
        elif "K" not in header:
            header.setdefault(key, []).append(value)
        elif key in ("w", "+") and voice.music:
            voice.gather(value)
            rows = voice.words.setdefault(len(voice.music) - 1, [])
            rows.append(f"{rows.pop()} {value}" if rows and (key == "+" or rows[-1].endswith("\\")) else value)
        elif key in ("K", "M", "L") or (value.strip() and not key):
            # Decorations, inline fields and annotations would be misread as notes.
            bare = re.sub(r'![^!\s]*!|\[(?![KML])[A-Za-z]:[^\]]*\]|"[_^<>@][^"]*"|[\\$]', "", value).replace("x", "z")
            bare = re.sub(r"\[([KML]:[^\]]*)\]", r"\n\1\n", bare)
            if key or not (voice.music and voice.goes_on and len(voice.music) - 1 not in voice.words):
                voice.music.append("")
            voice.music[-1] += line if key else bare
            voice.goes_on = value.endswith("\\")
    return header, {label: each for label, each in (voices or {"": voice}).items() if each.music}


def _bars_of_notes(music: str) -> list[int]:
    """For each note of a line of music that can take a syllable, which bar of the line it is in."""
    handler = abcFormat.ABCHandler(abcVersion=_VERSION)
    handler.tokenize(music + "\n")
    bars, bar, grace = list[int](), 0, False
    for token in handler.tokens:
        grace = isinstance(token, abcFormat.ABCGraceStart) or (grace and not isinstance(token, abcFormat.ABCGraceStop))
        bar += isinstance(token, abcFormat.ABCBar)
        if (
            isinstance(token, abcFormat.ABCNote)
            and not grace
            and re.search("[A-Ga-g]", re.sub('"[^"]*"', "", token.src))
        ):
            bars.append(bar)
    return bars


def _syllables(words: str, bars: list[int]) -> Iterator[tuple[int, str]]:
    """Each syllable with its note's place in the line. It ends in a hyphen if its word goes on."""
    place = 0
    for token in _LYRIC_TOKEN.findall(re.sub(r"(?<=\w) -(?= |$)", "- -", words.rstrip("\\"))):
        if token == "|":
            place = sum(bar <= bars[min(place, len(bars)) - 1] for bar in bars) if place and bars else 0
            continue
        if token not in "-_*" and re.search(r"\w", token):
            if place >= len(bars):
                raise ValueError(f"there is no note for {token} in the words {words[:40]}")
            yield place, token.replace("~", " ").replace("\\-", "‑")
        place += 1


def _read_voice(header: dict[str, list[str]], voice: _Voice) -> Any:
    fields = {"M": "4/4"} | {key: header[key][0] for key in "MLQK" if key in header}
    head = "".join(f"{key}:{value}\n" for key, value in fields.items())
    tune: Any = music21.converter.parseData(f"%abc-2.1\nX:1\n{head}" + "\n".join(voice.music) + "\n", format="abc")
    part = tune.parts[0]
    notes = [n for n in part.recurse().notes if not n.duration.isGrace and not isinstance(n, music21.harmony.Harmony)]
    first, goes_on = 0, dict[int, bool]()
    for number, music in enumerate(voice.music):
        bars = _bars_of_notes(music)
        for verse, words in enumerate(voice.words.get(number, []), 1):
            for place, text in _syllables(words, bars):
                notes[first + place].addLyric("-" * goes_on.get(verse, False) + text, verse)
                goes_on[verse] = text.endswith("-")
        first += len(bars)
    if voice.words and first != len(notes):
        raise ValueError("its words cannot be matched to its notes")
    if "bass" in voice.fields and (clef := part.recurse().getElementsByClass("Clef").first()) is not None:
        clef.activeSite.replace(clef, music21.clef.BassClef())
    return part


def read_abc(text: str, name: str) -> Any:
    header, voices = _take_apart(text, name)
    if not voices:
        raise GagastError(f"{name} has no ABC tune in it.")
    score = music21.stream.Score()
    score.metadata = music21.metadata.Metadata()
    score.metadata.title = header.get("T", [""])[0]
    score.metadata.composers = header.get("C", [])
    for voice in voices.values():
        score.insert(0, _read_voice(header, voice))
    return score
