"""What viewers may see of a campaign's settings."""

from evalcore import protocols
from evalcore.campaigns.monitoring import catalogue
from evalcore.protocols.base import AnyProtocol
from evalcore.protocols.settings import CODES
from evalcore.store.database import Store
from evalcore.store.operation import current_caller


def protocol(store: Store, campaign: str) -> AnyProtocol:
    """A campaign's protocol, with its `settings` and `measures()`. A viewer is not shown the completion codes."""
    found = catalogue.protocol(store, campaign)
    if current_caller.get().role != "viewer":
        return found
    return protocols.bind(found.name, found.settings.model_dump() | dict.fromkeys(CODES))
