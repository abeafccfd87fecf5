"""This package's part of `Project`."""

from evalcore.people import audit, open_links, sessions, team, tokens
from evalcore.store import backups
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS, OWNER


class AccessOperations(Operations):
    manager_link = action(team.manager_link, MANAGERS)
    invite = action(team.invite, MANAGERS)
    set_role = action(team.set_role, MANAGERS)
    limit_viewer = action(team.limit_viewer, MANAGERS)
    reissue_member_link = action(team.reissue_member_link, MANAGERS)
    remove_member = action(team.remove_member, MANAGERS)
    team = operation(team.team, MANAGERS)
    audit_log = operation(audit.audit_log, MANAGERS)

    open_link = operation(open_links.open_link, MANAGERS)
    reissue_open_link = action(open_links.reissue_open_link, MANAGERS)
    revoke_open_link = action(open_links.revoke_open_link, MANAGERS)

    create_token = action(tokens.create_token, MANAGERS)
    revoke_token = action(tokens.revoke_token, MANAGERS)
    tokens = operation(tokens.tokens, MANAGERS)

    backup = action(backups.backup, MANAGERS, writes="path")
    backup_is_due = operation(backups.backup_is_due, MANAGERS)
    backups = operation(backups.backups, MANAGERS)

    identify = operation(sessions.identify, OWNER)
    sign_in = operation(sessions.sign_in, OWNER)
    sign_out = operation(sessions.sign_out, OWNER)
    sign_in_member = operation(sessions.sign_in_member, OWNER)
    invitation = operation(sessions.invitation, OWNER)
    link_behind = operation(sessions.link_behind, OWNER)
    returning_worker = operation(sessions.returning_worker, OWNER)
    follow_open_link = operation(open_links.follow_open_link, OWNER)
