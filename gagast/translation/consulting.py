"""Composing with a chat model: ask for wordings, plan the song, and ask again about the lines that fit badly."""

from collections.abc import Iterator, Sequence

from gagast.fit.findings import SERIOUS, findings
from gagast.mandarin.rhymes import NO_RHYME, RHYME_CLASSES
from gagast.translation.chat import ChatModel, Question
from gagast.translation.composer import Composer
from gagast.translation.plan import Plan
from gagast.translation.pools import Pool

_IMPLAUSIBLE = 2.5
"""How much worse than gagast's own line a reply may explain the English, for each word, and still be a draft."""


def _needs(pool: Pool, composer: Composer) -> Iterator[str]:
    yield f"{pool.entry.length} characters"
    if pool.pattern:
        yield f"in the form {pool.pattern}"
    if breaks := [str(i) for i, slot in enumerate(pool.entry.occurrences[0].tune, 1) if slot.rest or slot.pause]:
        yield f"a word must end after character {' and '.join(breaks)}"
    for term, forms in composer.glossary.terms_in(pool.entry.english):
        yield f"{term} is {forms[0]}"
    for other in composer.partners(pool)[:2]:
        yield f'rhymes with the line "{other.entry.english}"'


def _complaints(pool: Pool, composer: Composer, plan: Plan) -> Iterator[str]:
    chosen = plan.chosen[pool]
    if all(len(draft) != pool.entry.length for draft in pool.drafts):
        yield "no wording so far had that many characters"
    for finding in findings(chosen.reading, pool.tunes(chosen.layout)[0]):
        if finding.kind in SERIOUS:
            yield f"in {chosen.text}, at {finding.characters}, {finding.reason}"
    for rhyme in {plan.chosen[other].rhyme for other in composer.partners(pool)[:1]} - {chosen.rhyme, NO_RHYME}:
        yield f"its last syllable should end in {' or '.join(RHYME_CLASSES[rhyme][2].replace('v', 'ü').split())}"


def _collect(chat: ChatModel, composer: Composer, asked: Sequence[tuple[Pool, str]]) -> None:
    song = [entry.english for verse in composer.worksheet.verses() for entry, _ in verse]
    replies = list(
        chat.ask(composer.worksheet.title, song, [Question(pool.entry.english, needs) for pool, needs in asked])
    )
    for (pool, _), versions in zip(asked, replies, strict=True):
        # A small model may answer with any Chinese at all.
        texts = [each.text for each in pool.ranked()[:3]]
        values = composer.bench.model.explanations([(pool.entry.english, text) for text in versions + texts])
        least = max(values[len(versions) :], default=0.0) - _IMPLAUSIBLE * (len(pool.words) + 1)
        pool.add_drafts([version for version, value in zip(versions, values, strict=False) if value >= least], "chat")


def consult(chat: ChatModel, composer: Composer) -> Plan:
    needs = {pool: "; ".join(_needs(pool, composer)) for pool in composer.open}
    _collect(chat, composer, list(needs.items()))
    plan = composer.plan()
    complaints = {pool: "; ".join(_complaints(pool, composer, plan)) for pool in composer.open}
    again = [(pool, f"{needs[pool]}; try again, because {why}") for pool, why in complaints.items() if why]
    if again and (not chat.trouble or any(pool.drafts for pool in composer.open)):
        _collect(chat, composer, again)
        plan = composer.plan()
    if missed := [f'"{pool.entry.english}"' for pool in composer.open if "chat" not in pool.drafts.values()]:
        why = chat.trouble or "its replies had no usable Mandarin for them"
        composer.worksheet.notes.append(
            f"{len(missed)} of {len(composer.open)} lines fell back from the chat model to the built-in one, "
            f"because {why}: {', '.join(missed)}"
        )
    return plan
