from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.migrations import operations as ops

from storage.tables import Instant


class Migration(migrations.Migration):
    dependencies = [("kept", "0001_initial")]

    initial = False

    operations = [
        ops.CreateModel(
            name="PieceRow",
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
                ("is_doomed", fields.BooleanField()),
                ("memory_ids", fields.TextField(unique=False)),
            ],
            options={
                "table": "pieces",
                "app": "kept",
                "pk_attr": "id",
                "table_description": "Some memories of an import that is under way, or that has been given up or undone.",
            },
            bases=["Model"],
        ),
        ops.CreateModel(
            name="TroubleRow",
            fields=[
                ("name", fields.CharField(primary_key=True, unique=True, db_index=True, max_length=64)),
                ("seen_at", Instant(auto_now=False, auto_now_add=False)),
                ("is_told", fields.BooleanField()),
            ],
            options={
                "table": "troubles",
                "app": "kept",
                "pk_attr": "name",
                "table_description": "What needs the operator, as the running processes last saw it.",
            },
            bases=["Model"],
        ),
        ops.AddField(
            model_name="InboxRow",
            name="starts",
            field=fields.IntField(null=True),
        ),
        ops.AddField(
            model_name="InboxRow",
            name="trace",
            field=fields.TextField(null=True, unique=False),
        ),
        ops.AddField(
            model_name="InboxRow",
            name="waits",
            field=fields.BooleanField(null=True),
        ),
    ]
