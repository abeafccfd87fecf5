from evalcore.protocols.da.protocol import DirectAssessment

PROTOCOL = DirectAssessment
