"""Small scores for tests, written as text.

A note is PITCH[:QUARTERS][flags][=WORD/WORD/...], with one word for each lyric row and _ for none. The pitch r is a
rest. A word that ends in - goes on. Flags: ~ continues a tie, + joins a chord, g is a grace note, @2 is voice 2.
| ends a bar, < backs up to its start, and |: :| [1 [2 ] D.C. Fine are the usual signs.
"""

import re
from pathlib import Path
from xml.sax.saxutils import escape

from lxml import etree

SONGS = Path(__file__).parent.parent / "data" / "songs"
NAMES = "C C# D D# E F F# G G# A A# B".split()
SIGNS = {
    "|:": '<barline location="left"><repeat direction="forward"/></barline>',
    ":|": '<barline location="right"><repeat direction="backward"/></barline>',
    "[1": '<barline location="left"><ending number="1" type="start"/></barline>',
    "[2": '<barline location="left"><ending number="2" type="start"/></barline>',
    "]": '<barline location="right"><ending number="2" type="discontinue"/></barline>',
    "D.C.": '<sound dacapo="yes"/>',
    "Fine": '<sound fine="yes"/>',
}


def name_of(pitch):
    return f"{NAMES[pitch % 12]}{pitch // 12 - 1}"


def _lyric(row, word, inside):
    if word.startswith("<"):
        return word.replace("·", " ")
    goes_on, ends = word.endswith("-"), word.endswith("$")
    kind = (("single", "begin"), ("end", "middle"))[inside.get(row, False)][goes_on]
    inside[row] = goes_on
    text = escape(word.rstrip("-$").replace("·", " "))
    return f'<lyric number="{row}"><syllabic>{kind}</syllabic><text>{text}</text>{"<end-line/>" * ends}</lyric>'


def _part(music):
    xml, inside, elapsed, bar = "", {}, 0, 1
    for token in music.split():
        if token in SIGNS or token in ("|", "<"):
            xml += SIGNS.get(token, "") + f"<backup><duration>{elapsed}</duration></backup>" * (token == "<")
            if token in ("|", ":|", "]"):
                xml += f'</measure><measure number="{(bar := bar + 1)}">'
            elapsed *= token not in ("|", ":|", "]", "<")
            continue
        step, sharp, octave, length, flags, voice, words = re.fullmatch(
            r"([A-Gr])(#?)(\d?)(?::([\d.]+))?([~+g]*)(?:@(\d))?(?:=(.*))?", token
        ).groups()
        duration = round(4 * float(length or 1))
        elapsed += duration * (not set(flags) & set("+g"))
        pitch = f"<pitch><step>{step}</step>{'<alter>1</alter>' * bool(sharp)}<octave>{octave or 4}</octave></pitch>"
        xml += f"<note>{'<grace/>' * ('g' in flags)}{'<chord/>' * ('+' in flags)}{'<rest/>' if step == 'r' else pitch}"
        xml += f"<duration>{duration}</duration>" * ("g" not in flags) + '<tie type="stop"/>' * ("~" in flags)
        rows = [words] if words and words.startswith("<") else (words or "_").split("/")
        xml += f"<voice>{voice or 1}</voice>"
        xml += "".join(_lyric(row, word, inside) for row, word in enumerate(rows, 1) if word != "_") + "</note>"
    time = "<time><beats>4</beats><beat-type>4</beat-type></time>"
    xml = f'<measure number="1"><attributes><divisions>4</divisions>{time}</attributes>{xml}</measure>'
    return re.sub(r'<measure number="\d+"></measure>', "", xml)


def musicxml(*parts, title="Test"):
    names = "".join(
        f'<score-part id="P{n}"><part-name>Voice {n}</part-name></score-part>' for n in range(1, len(parts) + 1)
    )
    music = "".join(f'<part id="P{n}">{_part(part)}</part>' for n, part in enumerate(parts, 1))
    head = f"<work><work-title>{escape(title)}</work-title></work><part-list>{names}</part-list>"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<score-partwise version="4.0">{head}{music}</score-partwise>'


def sung(*lines, pitches=(60, 62, 64, 65, 67, 65, 64, 62)):
    """One note for each syllable, a bar for each line, and the line ends marked."""
    bars = (enumerate(f"{line.replace('-', '- ')}$".split()) for line in lines)
    return " | ".join(" ".join(f"{name_of(pitches[i % len(pitches)])}={word}" for i, word in bar) for bar in bars)


def music_of(path):
    """Everything in a score but its lyrics."""
    root = etree.parse(path, etree.XMLParser(remove_blank_text=True)).getroot()
    etree.strip_elements(root, "lyric")
    return etree.tostring(root, method="c14n2", strip_text=True)


def row_of(path, row="1", part="P1"):
    lyrics = etree.parse(path).iterfind(f"part[@id='{part}']//lyric[@number='{row}']")
    return ["".join(text.text for text in lyric.iter("text")) for lyric in lyrics]
