"""The DuckDB file: connection, the one writer, migrations and what is read from every layer above."""
