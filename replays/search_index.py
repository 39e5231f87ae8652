"""The full-text index over `SearchText`, which Django's models can't describe.

A migration runs `create`. SQLite loses the triggers whenever that table is altered, so a migration
that alters it must `drop` first and `create` after.
"""

from django.apps.registry import Apps
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ADD = "INSERT INTO replays_search (rowid, words) VALUES (new.episode_id, new.words);"
REMOVE = (
    "INSERT INTO replays_search (replays_search, rowid, words) "
    "VALUES ('delete', old.episode_id, old.words);"
)
TRIGGERS = {"insert": ADD, "delete": REMOVE, "update": REMOVE + ADD}

CREATE = {
    "sqlite": [
        # The ascii tokenizer takes every other character for a letter, so glyphs stay words.
        """CREATE VIRTUAL TABLE replays_search USING fts5 (
            words, content=replays_searchtext, content_rowid=episode_id,
            tokenize=ascii, detail=none, columnsize=0, prefix='1 2'
        )""",
        "INSERT INTO replays_search (replays_search) VALUES ('rebuild')",
        *(
            f"CREATE TRIGGER replays_search_{change} AFTER {change} ON replays_searchtext "
            f"BEGIN {action} END"
            for change, action in TRIGGERS.items()
        ),
    ],
    "postgresql": [
        """ALTER TABLE replays_searchtext ADD COLUMN lexemes tsvector
            GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED""",
        "CREATE INDEX replays_search ON replays_searchtext USING gin (lexemes)",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER replays_search_{change}" for change in TRIGGERS),
        "DROP TABLE replays_search",
    ],
    "postgresql": ["ALTER TABLE replays_searchtext DROP COLUMN lexemes"],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)
