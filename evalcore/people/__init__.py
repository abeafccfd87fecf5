"""Who may do what: links, sessions and roles."""
