from evalcore.protocols.esa.protocol import Esa

PROTOCOL = Esa
