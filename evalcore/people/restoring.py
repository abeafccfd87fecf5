"""Takes away again, in a restored database, whatever was revoked or erased after its backup was made."""

from evalcore.store.revocations import Revocations
from evalcore.store.session import Session, now

_LISTED = "IN (SELECT unnest(?::VARCHAR[]))"


def revoke_again(db: Session, revocations: Revocations) -> None:
    def keys(wanted: str) -> list[str]:
        return [key for (kind, key), value in revocations.items() if kind == wanted and value]

    db.run(f"UPDATE links SET revoked_at = ? WHERE revoked_at IS NULL AND sha256(token) {_LISTED}", now(), keys("link"))
    db.run(f"UPDATE api_tokens SET revoked_at = ? WHERE revoked_at IS NULL AND sha256 {_LISTED}", now(), keys("token"))
    db.run(f"DELETE FROM sessions WHERE sha256 {_LISTED}", keys("session"))
    db.run(f"UPDATE links SET role = 'viewer' WHERE role = 'manager' AND sha256(token) {_LISTED}", keys("role"))
