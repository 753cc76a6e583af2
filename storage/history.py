"""What became of past firings. After a while their rows are folded into one short row for each memory and month."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from tortoise.expressions import Q

from domain.history import Entry
from domain.memory import Outcome
from storage.memories import chunks
from storage.tables import HistoryRow, OccurrenceRow

LONGEST_MONTH = timedelta(days=31)
ANSWERED_WITHIN = timedelta(days=366)  # of its time, for a folded entry to be found by when it was answered
_LETTERS = {Outcome.DONE: "d", Outcome.SKIPPED: "s", Outcome.PASSED: "p"}
_OUTCOMES = {letter: outcome for outcome, letter in _LETTERS.items()}
_FIELDS = ("memory_id", "due_at", "outcome", "answered_at", "answered_by")

Histories = dict[int, list[Entry]]  # by memory id, the oldest first


def _month_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _packed(entries: Iterable[Entry], month: datetime) -> list[list[object]]:
    """Each is its minute in the month, a letter, the minutes until its answer, and who gave that."""
    minute = timedelta(minutes=1)
    return [
        [
            (each.due_at - month) // minute,
            _LETTERS[each.outcome],
            *([(each.answered_at - each.due_at) // minute] if each.answered_at else []),
            *([each.by] if each.answered_at and each.by else []),
        ]
        for each in entries
    ]


def _unpacked(row: HistoryRow) -> Iterable[Entry]:
    for minutes, letter, *answer in json.loads(row.entries):
        due_at = row.month + timedelta(minutes=minutes)
        answered_at = due_at + timedelta(minutes=answer[0]) if answer else None
        yield Entry(due_at=due_at, outcome=_OUTCOMES[letter], answered_at=answered_at, by="".join(answer[1:]))


async def _read(recent: Q, folded: Q) -> Histories:
    found: Histories = defaultdict(list)
    for row in await HistoryRow.filter(folded):
        found[row.memory_id] += _unpacked(row)
    for key, due_at, outcome, answered_at, by in await OccurrenceRow.filter(recent).values_list(*_FIELDS):
        found[key].append(Entry(due_at=due_at, outcome=Outcome(outcome), answered_at=answered_at, by=by or ""))
    return {key: sorted(entries, key=lambda each: each.due_at) for key, entries in found.items()}


async def of(memory_ids: Collection[int]) -> Histories:
    """With the firing that is still open."""
    found: Histories = {}
    for some in chunks(memory_ids):
        found |= await _read(Q(memory_id__in=some), Q(memory_id__in=some))
    return found


async def done_between(user_id: int, start: datetime, end: datetime) -> Histories:
    is_then = Q(answered_at__gte=start) | Q(answered_at=None, due_at__gte=start)
    recent = Q(memory__user_id=user_id, outcome=Outcome.DONE) & is_then
    found = await _read(
        recent, Q(memory__user_id=user_id, month__gte=start - ANSWERED_WITHIN, month__lt=end + LONGEST_MONTH)
    )
    done = {
        key: [each for each in entries if each.outcome is Outcome.DONE and start <= each.at < end]
        for key, entries in found.items()
    }
    return {key: entries for key, entries in done.items() if entries}


async def add(histories: Mapping[int, Sequence[Entry]]) -> None:
    by_month: dict[tuple[int, datetime], list[Entry]] = defaultdict(list)
    for key, entries in histories.items():
        for each in entries:
            by_month[key, _month_of(each.due_at)].append(each)
    for (key, month), entries in by_month.items():
        row = await HistoryRow.get_or_none(memory_id=key, month=month)
        row = row or HistoryRow(memory_id=key, month=month, entries="[]")
        row.entries = json.dumps(json.loads(row.entries) + _packed(entries, month), separators=(",", ":"))
        await row.save()


async def fold(before: datetime, limit: int) -> int:
    """Returns how many firings it folded."""
    stale = OccurrenceRow.filter(outcome__not=Outcome.OPEN, due_at__lt=before).limit(limit)
    ids = [key for (key,) in await stale.values_list("id")]
    await add(await _read(Q(id__in=ids), Q(id__in=[])))
    await OccurrenceRow.filter(id__in=ids).delete()
    return len(ids)
