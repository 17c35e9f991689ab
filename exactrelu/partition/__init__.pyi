from ._bounds import counting_bounds as counting_bounds
from ._count import Count as Count
from ._count import count as count
from ._count import count_regions as count_regions
from ._region import Region as Region
from ._region import regions as regions
from ._sweep import Piece as Piece
from ._sweep import pieces as pieces
