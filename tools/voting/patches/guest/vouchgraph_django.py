"""Forgives two slips that keep many a model-written Django test from reaching its assertions."""

import importlib
from typing import Any, Dict

_homeless: Dict[str, Any] = {}


def forgive() -> None:
    """Let any test use the database, and give a table to each model that a test defines."""
    db, test = importlib.import_module("django.db"), importlib.import_module("django.test")
    test.SimpleTestCase.databases = {"default"}
    importlib.import_module("django.db.models.signals").class_prepared.connect(_note)
    for connection in db.connections.all():
        connection.execute_wrappers.append(_with_tables)


def _note(sender: Any, **_: Any) -> None:
    if "<locals>" in sender.__qualname__ or "_vouchgraph" in sender.__module__:
        _homeless[sender._meta.db_table] = sender


def _with_tables(execute: Any, sql: str, parameters: Any, many: bool, context: Any) -> Any:
    connection = context["connection"]
    for table, model in list(_homeless.items()) if sql.startswith(("SELECT", "INSERT", "UPDATE")) else []:
        if connection.ops.quote_name(table) in sql and table not in connection.introspection.table_names():
            # Entering the editor is refused inside a test's transaction.
            editor = connection.schema_editor()
            editor.deferred_sql = []
            editor.create_model(model)
    return execute(sql, parameters, many, context)
