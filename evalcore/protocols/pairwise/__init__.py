from evalcore.protocols.pairwise.protocol import Pairwise

PROTOCOL = Pairwise
