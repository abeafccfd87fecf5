from evalcore.protocols.gf.protocol import GapFilling

PROTOCOL = GapFilling
