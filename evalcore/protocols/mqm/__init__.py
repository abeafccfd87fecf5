from evalcore.protocols.mqm.protocol import Mqm

PROTOCOL = Mqm
