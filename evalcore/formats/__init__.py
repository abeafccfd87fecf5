"""One reader or writer a file. Nothing here touches the database."""
