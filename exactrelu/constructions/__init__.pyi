from . import circuits as circuits
from . import generators as generators
from ._catalogue import build as build
from ._space_filling import space_filling as space_filling
from ._tents import montufar as montufar
from ._tents import tent as tent
