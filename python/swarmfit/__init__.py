"""A particle swarm solver for problems with bounds but no starting guess.

Beyond their own arguments, the functions take a job's keys: `seed=1`, `device="cuda"`,
`swarm={"particles": 64}` or just `particles=64`, and the keys of their problem, such as `loss`.
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from ._core import InputError, MachineError, version
from ._jobs import fit, run
from ._minimize import maximize, minimize
from ._pareto import pareto
from ._poses import Tracker, pose
from ._results import Progress, Result
from ._swarm import Swarm
from ._table import Table

__all__ = [
    "InputError",
    "MachineError",
    "Progress",
    "Result",
    "Swarm",
    "Table",
    "Tracker",
    "fit",
    "maximize",
    "minimize",
    "pareto",
    "pose",
    "run",
]
__version__: str = version()
del version


def __getattr__(name: str) -> _ModuleType:
    """`swarmfit.petab` needs packages of its own, so it is imported when it is first used."""
    if name != "petab":
        raise AttributeError(f"module 'swarmfit' has no attribute '{name}'")
    return _import_module(".petab", __name__)
