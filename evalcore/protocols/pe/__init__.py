from evalcore.protocols.pe.protocol import PostEditing

PROTOCOL = PostEditing
