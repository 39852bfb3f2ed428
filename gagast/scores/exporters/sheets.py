"""Sheet music. Each system is drawn as a picture, and Typst puts them on pages under the title."""

import json
import tempfile
from pathlib import Path

import typst

from gagast.errors import GagastError
from gagast.scores import document
from gagast.scores.exporters import Sheet
from gagast.scores.score import Score

FONTS = "Libertinus Serif, Gagast Sans, Leipzig"
_HERE = Path(__file__).parent
_PNG_DPI, _PNG_MOST_PIXELS = 150, 30000


def row_order(row: str, lyric: document.Element) -> tuple[int, str, int]:
    """Each verse's pinyin and English go directly under it."""
    kind, _, owner = lyric.get("name", "").partition("-")
    extra = {"pinyin": 1, "english": 2}.get(kind, 0) if owner else 0
    return len(owner if extra else row), owner if extra else row, extra


def _texts(score: Score, *paths: str) -> list[str]:
    """The texts at the first of these paths that has any."""
    found = (
        ["\n".join((each.text or "").strip().splitlines()) for each in score.tree.iterfind(path)] for path in paths
    )
    return next((list(dict.fromkeys(texts)) for texts in (list(filter(None, texts)) for texts in found) if texts), [])


def _credits(score: Score, sheet: Sheet) -> dict[str, object]:
    def people(*roles: str) -> list[str]:
        paths = ((f"identification/creator[@type='{r}']", f"credit[credit-type='{r}']/credit-words") for r in roles)
        return [text for pair in paths for text in _texts(score, *pair)]

    words, music = people("lyricist", "poet", "translator"), people("composer", "arranger")
    rights = _texts(score, "identification/rights", "credit[credit-type='rights']/credit-words")
    titles = [sheet.title, score.song.title, *_texts(score, "movement-title")]
    # Many scores have their credits only as loose text on the first page.
    loose = [] if words or music else _texts(score, "credit[@page='1']/credit-words", "credit/credit-words")
    return {
        "titles": list(dict.fromkeys(filter(None, titles))),
        "left": words + [f"译配：{sheet.translator}"] * bool(sheet.translator),
        "right": music + [text for text in loose if text not in titles + rights],
        "rights": rights,
    }


def engrave(score: Score, kind: str, sheet: Sheet) -> bytes:
    """`kind` is pdf, on A4 pages, or svg or png, as one tall picture."""
    if sheet.jianpu:
        from gagast.scores.exporters.jianpu import systems
    else:
        from gagast.scores.exporters.staves import systems
    if not any(measures for measures in document.part_measures(score.tree).values()):
        raise GagastError(f"{score.name} has no music to engrave.")
    with tempfile.TemporaryDirectory() as folder:
        pictures = systems(score)
        for number, picture in enumerate(pictures):
            Path(folder, f"{number}.svg").write_text(picture, encoding="utf-8")
        Path(folder, "sheet.typ").write_bytes((_HERE / "sheet.typ").read_bytes())
        # The user's text goes in as data, never as Typst markup.
        data = json.dumps(_credits(score, sheet) | {"systems": len(pictures), "paged": kind == "pdf"})
        try:
            made = typst.compile(  # type: ignore[call-overload]
                str(Path(folder, "sheet.typ")),
                font_paths=[str(_HERE / "fonts")],
                ignore_system_fonts=True,
                format=kind,
                ppi=min(_PNG_DPI, _PNG_MOST_PIXELS / (4 * len(pictures) + 2)),
                sys_inputs={"sheet": data},
            )
        except RuntimeError as error:
            raise GagastError(f"{score.name} cannot be engraved: {str(error).splitlines()[0]}") from None
    assert isinstance(made, bytes)
    return made
