from evalcore.protocols.ranking.protocol import Ranking

PROTOCOL = Ranking
