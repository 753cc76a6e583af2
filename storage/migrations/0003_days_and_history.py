from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from storage.tables import Instant


class Migration(migrations.Migration):
    dependencies = [("kept", "0002_troubles_and_pieces")]

    initial = False

    operations = [
        ops.CreateModel(
            name="HistoryRow",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "memory",
                    fields.ForeignKeyField(
                        "kept.MemoryRow",
                        source_field="memory_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("month", Instant(auto_now=False, auto_now_add=False)),
                ("entries", fields.TextField(unique=False)),
            ],
            options={
                "table": "history",
                "app": "kept",
                "pk_attr": "id",
                "table_description": "A month of one memory's old occurrences.",
            },
            bases=["Model"],
        ),
        ops.AddField(
            model_name="MemoryRow",
            name="paused_until",
            field=Instant(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(model_name="MemoryRow", name="gathers", field=fields.CharField(null=True, max_length=16)),
        ops.AddField(model_name="MemoryRow", name="part_of", field=fields.BigIntField(null=True)),
        ops.AddIndex(model_name="MemoryRow", index=Index(fields=["user_id", "gathers"])),
        ops.AddIndex(model_name="MemoryRow", index=Index(fields=["part_of", "status"])),
        ops.AddField(
            model_name="OccurrenceRow",
            name="answered_at",
            field=Instant(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="UserRow",
            name="brief_at",
            field=Instant(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddIndex(model_name="MemoryRow", index=Index(fields=["paused_until"])),
        ops.AddIndex(model_name="UserRow", index=Index(fields=["brief_at"])),
    ]
