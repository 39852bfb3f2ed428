"""Other score formats, converted to MusicXML on the way in."""

from pathlib import Path

from gagast.errors import GagastError, need_extra

MUSESCORE = (".mscz", ".mscx")
MUSIC21 = {".abc": "ABC", ".mid": "MIDI", ".midi": "MIDI", ".kar": "MIDI", ".mei": "MEI", ".krn": "kern"}
SUFFIXES = (*MUSIC21, *MUSESCORE)
_MOST_BYTES = 10_000_000


def as_musicxml(content: bytes, name: str) -> bytes:
    """Content in a format that is not one of these comes back as it is."""
    suffix = Path(name).suffix.lower()
    if suffix in SUFFIXES and len(content) > _MOST_BYTES:
        raise GagastError(f"{name} is larger than the limit of {_MOST_BYTES // 10**6} MB; export it as MusicXML.")
    if suffix in MUSESCORE:
        from gagast.scores.importers import musescore

        return musescore.convert(content, name)
    if suffix in MUSIC21:
        need_extra("formats", "music21")
        from gagast.scores.importers import streams

        return streams.convert(content, name, MUSIC21[suffix])
    return content
