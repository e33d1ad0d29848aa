import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Keys = dict[str, str | list[str] | NDArray[np.generic]]
_Minimum = tuple[_Floats, float, str, str, int, int, int, int, str, dict[str, float]]
_Path = str | os.PathLike[str]
_Progress = Callable[[float, int, int, float, _Floats], bool]

class InputError(ValueError): ...
class MachineError(RuntimeError): ...

class Results:
    device: str
    timing: dict[str, float]
    interrupted: bool
    rows: int
    columns: list[str]
    is_text: list[bool]
    numbers: _Floats
    def texts(self, place: int, /) -> list[str]: ...

class Swarm:
    def __init__(self, bounds: object, x0: object, keys: _Keys, /) -> None: ...
    def ask(self) -> _Floats: ...
    def tell(self, costs: _Floats, /) -> None: ...
    def is_done(self) -> bool: ...
    def best_x(self) -> _Floats: ...
    def best_cost(self) -> float: ...
    def evaluations(self) -> int: ...

def version() -> str: ...
def run(
    file: _Path | None,
    keys: _Keys,
    progress: _Progress | None,
    checkpoint: _Path | None,
    resume: bool,
    warnings: list[str],
    /,
) -> Results: ...
def minimize(
    costs_of: Callable[[_Floats], _Floats],
    bounds: object,
    x0: object,
    keys: _Keys,
    progress: _Progress | None,
    checkpoint: _Path | None,
    resume: bool,
    warnings: list[str],
    /,
) -> _Minimum: ...
