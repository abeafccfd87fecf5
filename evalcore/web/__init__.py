"""The web front end: routes, sign-in, shared widgets, charts and the annotation component."""
