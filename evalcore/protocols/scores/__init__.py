from evalcore.protocols.scores.protocol import ImportedScores

PROTOCOL = ImportedScores
