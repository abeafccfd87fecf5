"""This package's part of `Project`."""

from evalcore.access import links, sessions
from evalcore.store.operation import Operations, action, operation


class AccessOperations(Operations):
    manager_link = action(links.manager_link)
    sign_in = operation(sessions.sign_in)
    identify = operation(sessions.identify)
