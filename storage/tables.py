"""The tables. What no query filters on lives in a JSON `detail` column, with the keys that `shapes` gives.

Migrations must only add: on SQLite, altering or removing a field rebuilds the table and deletes its children.
"""

from datetime import UTC, datetime
from typing import Any

from tortoise import fields
from tortoise.models import Model

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # as a lower bound, it lets both databases skip nulls by the index


class Instant(fields.DatetimeField[Any]):
    """SQLite compares datetimes as text, so every value, stored or compared, is put in UTC."""

    def to_db_value(self, value: Any, instance: Any) -> Any:
        return value.astimezone(UTC) if isinstance(value, datetime) else value


def _belongs_to(table: str, *, null: bool = False) -> Any:
    # Indexed, or each cascading delete would read the whole table.
    return fields.ForeignKeyField(f"kept.{table}", related_name=False, null=null, db_index=True)  # type: ignore[call-overload]


async def first_in(table: type[Model], column: str) -> datetime | None:
    """The earliest time in a queue."""
    rows = await table.filter(**{f"{column}__gte": LONG_AGO}).order_by(column).limit(1).values_list(column)
    return rows[0][0] if rows else None


class UserRow(Model):
    id = fields.BigIntField(primary_key=True)
    is_owner = fields.BooleanField()
    sharing_until = Instant(null=True, db_index=True)
    brief_at = Instant(null=True)  # the queue of briefs
    detail = fields.TextField()

    class Meta:
        table = "users"
        indexes = (("brief_at",),)  # a migration that adds a field ignores its `db_index`


class IdentityRow(Model):
    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    platform = fields.CharField(16)
    sender = fields.CharField(128)
    chat = fields.CharField(128)
    by_list = fields.BooleanField()  # admitted only while the operator's list, or a linked identity, lets it in
    gone = fields.BooleanField(default=False)

    class Meta:
        table = "identities"
        unique_together = (("platform", "sender"),)
        indexes = (("platform", "chat"),)


class CodeRow(Model):
    digest = fields.CharField(64, primary_key=True)
    purpose = fields.CharField(16)
    user = _belongs_to("UserRow", null=True)
    user_id: int | None
    expires_at = Instant(null=True)

    class Meta:
        table = "codes"


class InboxRow(Model):
    id = fields.BigIntField(primary_key=True)
    key = fields.CharField(32, unique=True)  # this constraint is what makes a redelivery harmless
    received_at = Instant(db_index=True)
    forgotten = fields.BooleanField(default=False)  # no edit of this message may bring anything back
    trace = fields.TextField(null=True)  # what an edit of this message needs to know of it
    # The rest is cleared once the event is handled.
    user = _belongs_to("UserRow", null=True)
    user_id: int | None
    platform = fields.CharField(16, null=True)
    quick = fields.BooleanField(default=False)
    event = fields.TextField(null=True)
    try_at = Instant(null=True, db_index=True)
    failures = fields.IntField(default=0)
    starts = fields.IntField(null=True)  # the processes that took it up and never finished
    waits = fields.BooleanField(null=True)  # for a model, until `try_at`; later events go past it

    class Meta:
        table = "inbox"


class MemoryRow(Model):
    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    number = fields.IntField()
    type = fields.CharField(16)
    status = fields.CharField(16)
    text = fields.TextField()
    said_at = Instant()
    detail = fields.TextField()
    revision = fields.BigIntField()  # the user's, when this row last changed: a cache reads only what is newer
    replaced_by = fields.BigIntField(null=True, db_index=True)
    paused_until = Instant(null=True)  # the queue of what resumes by itself
    gathers = fields.CharField(16, null=True)
    part_of = fields.BigIntField(null=True)
    embedding = fields.BinaryField(null=True)  # float16
    embedding_model = fields.CharField(200, default="", db_index=True)

    class Meta:
        table = "memories"
        unique_together = (("user", "number"),)
        indexes = (
            ("user_id", "revision"),
            ("user_id", "type", "status"),
            ("user_id", "gathers"),
            ("part_of", "status"),
            ("paused_until",),
        )


class EvidenceRow(Model):
    id = fields.BigIntField(primary_key=True)
    memory = _belongs_to("MemoryRow")
    memory_id: int
    message_key = fields.CharField(32, db_index=True)
    quote = fields.TextField()
    said_at = Instant()

    class Meta:
        table = "evidence"


class TriggerRow(Model):
    id = fields.BigIntField(primary_key=True)  # from `codec.new_id`
    memory = _belongs_to("MemoryRow")
    memory_id: int
    user_id = fields.BigIntField()
    kind = fields.CharField(16)
    position = fields.IntField()
    next_at = Instant(null=True, db_index=True)  # the scheduler's queue
    detail = fields.TextField()

    class Meta:
        table = "triggers"
        indexes = (("user_id", "kind"),)


class OccurrenceRow(Model):
    id = fields.BigIntField(primary_key=True)  # from `codec.new_id`
    memory = _belongs_to("MemoryRow")
    memory_id: int
    user_id = fields.BigIntField()
    trigger_id = fields.BigIntField(null=True)
    due_at = Instant()
    outcome = fields.CharField(16)
    pinged_at = Instant(null=True)
    again_at = Instant(null=True, db_index=True)  # the scheduler's queue of snoozes and nags
    snoozed = fields.BooleanField()
    nags = fields.IntField()
    answered_at = Instant(null=True)
    answered_by = fields.TextField(null=True)

    class Meta:
        table = "occurrences"


class HistoryRow(Model):
    """A month of one memory's old occurrences."""

    id = fields.BigIntField(primary_key=True)
    memory = _belongs_to("MemoryRow")
    memory_id: int
    month = Instant()
    entries = fields.TextField()

    class Meta:
        table = "history"


class OutboxRow(Model):
    """A reply holds its words until it is sent. A ping never holds any: it is worded from its occurrence."""

    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow", null=True)
    user_id: int | None
    platform = fields.CharField(16)
    chat = fields.CharField(128)
    priority = fields.IntField()
    send_at = Instant(null=True)  # null once sent, or while the user cannot be reached
    failures = fields.IntField(default=0)
    reply = fields.TextField(null=True)
    occurrence = _belongs_to("OccurrenceRow", null=True)
    occurrence_id: int | None
    due_at = Instant(null=True)
    reason = fields.CharField(16, null=True)
    cause = fields.CharField(128, null=True)
    sent_at = Instant(null=True)
    message_id = fields.CharField(128, null=True)
    shows = fields.TextField(default="[]")  # memory ids, for a quoted reply to find

    class Meta:
        table = "outbox"
        unique_together = (("occurrence", "due_at"),)  # one ping for each time that an occurrence is due
        indexes = (("chat", "message_id"), ("platform", "priority", "send_at"))


class PlaceRow(Model):
    id = fields.BigIntField(primary_key=True)  # from `codec.new_id`
    user = _belongs_to("UserRow")
    user_id: int
    search_at = Instant(null=True, db_index=True)  # the queue of map searches
    detail = fields.TextField()

    class Meta:
        table = "places"


class FeedRow(Model):
    """A calendar that a user follows, with its last copy."""

    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    fetch_at = Instant(db_index=True)
    detail = fields.TextField()

    class Meta:
        table = "feeds"


class PersonRow(Model):
    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    detail = fields.TextField()

    class Meta:
        table = "people"


class CompanionRow(Model):
    """A member of a room, or one direction of a connection between two users."""

    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    who = fields.CharField(128)
    detail = fields.TextField()

    class Meta:
        table = "companions"
        unique_together = (("user", "who"),)


class ErrandRow(Model):
    """Ties a reminder to the copy that another user was sent. It outlasts their connection, for forgetting's sake."""

    id = fields.BigIntField(primary_key=True)
    original = _belongs_to("MemoryRow")
    copy = _belongs_to("MemoryRow")

    class Meta:
        table = "errands"


class LinkRow(Model):
    """Derived, and free to be deleted."""

    id = fields.BigIntField(primary_key=True)
    user_id = fields.BigIntField(db_index=True)
    kind = fields.CharField(16)
    source = _belongs_to("MemoryRow")
    target = _belongs_to("MemoryRow")

    class Meta:
        table = "links"


class ChoreRow(Model):
    name = fields.CharField(16, primary_key=True)
    due_at = Instant()
    done_up_to = fields.BigIntField(default=0)  # a user's id, for a pass that is under way

    class Meta:
        table = "chores"


class UndoRow(Model):
    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    step = fields.BigIntField()
    made_at = Instant()
    memory = _belongs_to("MemoryRow", null=True)  # so that forgetting reaches the record
    change = fields.TextField()

    class Meta:
        table = "undo"


class PieceRow(Model):
    """Some memories of an import that is under way, or that has been given up or undone."""

    id = fields.BigIntField(primary_key=True)
    user = _belongs_to("UserRow")
    user_id: int
    is_doomed = fields.BooleanField()
    memory_ids = fields.TextField()

    class Meta:
        table = "pieces"


class TroubleRow(Model):
    """What needs the operator, as the running processes last saw it."""

    name = fields.CharField(64, primary_key=True)
    seen_at = Instant()
    is_told = fields.BooleanField()

    class Meta:
        table = "troubles"
