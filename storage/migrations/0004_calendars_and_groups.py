from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.migrations import operations as ops

from storage.tables import Instant


class Migration(migrations.Migration):
    dependencies = [("kept", "0003_days_and_history")]

    initial = False

    operations = [
        ops.CreateModel(
            name="CompanionRow",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "user",
                    fields.ForeignKeyField(
                        "kept.UserRow",
                        source_field="user_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("who", fields.CharField(max_length=128)),
                ("detail", fields.TextField(unique=False)),
            ],
            options={
                "table": "companions",
                "app": "kept",
                "unique_together": (("user", "who"),),
                "pk_attr": "id",
                "table_description": "A member of a room, or one direction of a connection between two users.",
            },
            bases=["Model"],
        ),
        ops.CreateModel(
            name="ErrandRow",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "original",
                    fields.ForeignKeyField(
                        "kept.MemoryRow",
                        source_field="original_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                (
                    "copy",
                    fields.ForeignKeyField(
                        "kept.MemoryRow",
                        source_field="copy_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
            ],
            options={
                "table": "errands",
                "app": "kept",
                "pk_attr": "id",
                "table_description": "Ties a reminder to the copy that another user was sent. It outlasts their connection, for forgetting's sake.",
            },
            bases=["Model"],
        ),
        ops.CreateModel(
            name="FeedRow",
            fields=[
                ("id", fields.BigIntField(generated=True, primary_key=True, unique=True, db_index=True)),
                (
                    "user",
                    fields.ForeignKeyField(
                        "kept.UserRow",
                        source_field="user_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("fetch_at", Instant(db_index=True, auto_now=False, auto_now_add=False)),
                ("detail", fields.TextField(unique=False)),
            ],
            options={
                "table": "feeds",
                "app": "kept",
                "pk_attr": "id",
                "table_description": "A calendar that a user follows, with its last copy.",
            },
            bases=["Model"],
        ),
        ops.AddField(
            model_name="OccurrenceRow",
            name="answered_by",
            field=fields.TextField(null=True, unique=False),
        ),
    ]
