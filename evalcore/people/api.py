"""This package's part of `Project`."""

from evalcore.people import audit, erasing, links, open_links, sessions, team
from evalcore.store import backups
from evalcore.store.operation import Operations, action, confidential, operation


class AccessOperations(Operations):
    manager_link = action(team.manager_link)
    invite = action(team.invite)
    set_role = action(team.set_role)
    reissue_member_link = action(team.reissue_member_link)
    remove_member = action(team.remove_member)
    team = confidential(team.team)
    audit_log = confidential(audit.audit_log)

    reissue_link = action(links.reissue_link)
    revoke_link = action(links.revoke_link)
    erase_evaluator = action(erasing.erase_evaluator)
    open_link = confidential(open_links.open_link)
    reissue_open_link = action(open_links.reissue_open_link)
    revoke_open_link = action(open_links.revoke_open_link)

    backup = action(backups.backup)
    backup_is_due = confidential(backups.backup_is_due)
    backups = confidential(backups.backups)

    identify = operation(sessions.identify)
    sign_in = operation(sessions.sign_in)
    sign_out = operation(sessions.sign_out)
    sign_in_member = confidential(sessions.sign_in_member)
    sign_in_newcomer = confidential(sessions.sign_in_newcomer)
    was_signed_in = operation(sessions.was_signed_in)
    follow_open_link = operation(open_links.follow_open_link)
