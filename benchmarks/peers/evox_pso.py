"""EvoX's PSO, compiled, and replayed as a CUDA graph so that Python is out of the loop.

It has no inertia schedule and no adjustable speed limit, without which the classic job's
coefficients search badly. So it keeps its own: as many evaluations, but not the same search.
"""

from collections.abc import Callable
from importlib.metadata import version

import evox
import torch
import work as problems
from evox.algorithms import PSO
from evox.problems.numerical import Rastrigin
from evox.workflows import StdWorkflow
from measure import Answer, Run, UnavailableError, time_repeats, timed
from work import SHAPE, Tensor, Work

STEPS_IN_GRAPH = 100
STATE = (
    "pop",
    "velocity",
    "fit",
    "local_best_location",
    "local_best_fit",
    "global_best_location",
    "global_best_fit",
)


class Face(evox.core.Problem):  # type: ignore[misc]
    """Searched about the middle of the box, since EvoX clamps velocities to the bounds too."""

    def __init__(self, work: Work, middle: Tensor) -> None:
        super().__init__()
        model = problems.load_model(work.job)
        self.middle = middle
        self.mean, self.modes = to_gpu(model.mean), to_gpu(model.modes)
        self.centred = to_gpu(problems.centred_landmarks(work)[0])

    def evaluate(self, offsets: Tensor) -> Tensor:
        x = self.middle + offsets
        points = self.mean + (x[:, SHAPE:, None, None] * self.modes).sum(1)
        return problems.squared_pixel_error(torch, x, points, self.centred)


def to_gpu(array: problems.Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32, device="cuda")


def prepare(work: Work) -> Callable[[], Answer]:
    lower, upper = map(to_gpu, work.bounds())
    middle = (lower + upper) / 2
    workflow = StdWorkflow(
        PSO(work.particles, lower - middle, upper - middle),
        Rastrigin() if work.job == "rastrigin" else Face(work, middle),
    )
    workflow.init_step()
    step, swarm = evox.compile(workflow.step, dynamic=False), workflow.algorithm
    start = {name: getattr(swarm, name).clone() for name in STATE}
    state = {name: tensor.clone() for name, tensor in start.items()}

    def advance(steps: int) -> None:
        # A step makes new tensors, but a graph must end at the addresses from which it starts.
        for name, tensor in state.items():
            setattr(swarm, name, tensor)
        for _ in range(steps):
            step()
        for name, tensor in state.items():
            tensor.copy_(getattr(swarm, name))

    advance(3)  # compiles, which cannot happen during a capture
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        advance(STEPS_IN_GRAPH)

    def solve() -> Answer:
        torch.manual_seed(2)
        for name, tensor in state.items():
            tensor.copy_(start[name])
        for _ in range(work.iterations // STEPS_IN_GRAPH):
            graph.replay()
        point, cost = middle + state["global_best_location"], state["global_best_fit"]
        return Answer(point.cpu().numpy()[None], cost.cpu().numpy()[None])

    # The graph reads the workflow's constants without owning them.
    graph.workflow = workflow
    return solve


def run(work: Work, _variant: str) -> Run:
    if not torch.cuda.is_available():
        raise UnavailableError("PyTorch finds no GPU")
    assert work.iterations % STEPS_IN_GRAPH == 0
    torch.set_default_device("cuda")
    torch.manual_seed(1)
    with torch.no_grad():
        solve, compile_seconds = timed(lambda: prepare(work))
        _, first_seconds = timed(solve)
        answer, warm_seconds = time_repeats(solve)
    versions = f"EvoX {version('evox')} on PyTorch {torch.__version__}"
    note = "CUDA graph; its own coefficients"
    return Run(answer, compile_seconds + first_seconds, warm_seconds, versions, note)
