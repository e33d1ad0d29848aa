"""Who runs what. The first entry of each comparison is the one that the others are held against."""

from dataclasses import dataclass, replace
from typing import Literal

from measure import Solver
from work import Work

CUDA = Solver("swarmfit cuda", "swarmfit_cli", "cuda")
ALL_CORES = Solver("swarmfit cpu, all cores", "swarmfit_cli", "cpu")
ONE_THREAD = Solver("swarmfit cpu, one thread", "swarmfit_cli", "one thread")
REFERENCE = Solver("swarmfit reference", "swarmfit_cli", "reference")
PROCESS = Solver("swarmfit, whole process", "swarmfit_cli", "process")
JAX = Solver("JAX", "jax_pso")
EVOX = Solver("EvoX", "evox_pso")
ONE_BLOCK = Solver("2013 one-block layout", "one_block")
PAGMO = Solver("pagmo", "pagmo_pso")
PYSWARMS = Solver("pyswarms", "pyswarms_pso")
ITERATIVE = Solver("OpenCV iterative, one thread", "opencv_pnp", "iterative")
SQPNP = Solver("OpenCV SQPnP, one thread", "opencv_pnp", "sqpnp")

Entry = tuple[Solver, Work]


@dataclass(frozen=True)
class Comparison:
    name: str
    title: str
    unit: Literal["face", "iteration", "faces a second"]
    entries: list[Entry]
    streams_memory: bool = False  # too large for any cache, so bandwidth is the limit


def on(work: Work, *solvers: Solver) -> list[Entry]:
    return [(solver, work) for solver in solvers]


def comparisons(quick: bool) -> list[Comparison]:
    def faces(count: int) -> int:
        return max(count // 512, 4) if quick else count

    def rastrigin(particles: int, dimensions: int, iterations: int = 1000) -> Work:
        if quick:
            particles, iterations = max(particles // 1024, 64), 100
        return Work("rastrigin", "float32", 1, particles, dimensions, iterations)

    def one_face(name: str, work: Work, *solvers: Solver) -> Comparison:
        title = f"Classic, one face, {work.particles} particles, {work.precision}"
        return Comparison(name, title, "face", on(work, *solvers))

    def one_swarm(name: str, work: Work, *solvers: Solver) -> Comparison:
        title = f"Rastrigin {work.particles:,} x {work.dimensions}, {work.precision}"
        return Comparison(name, title, "iteration", on(work, *solvers), work.particles >= 2**20)

    def batch(name: str, work: Work, solvers: list[Solver], slow: list[Entry]) -> Comparison:
        """The slow entries solve only the first faces, which is enough to give their rate."""
        job = f"Classic, {work.precision}" if work.job == "classic" else "Default pose, 68 points"
        title = f"{job}, {work.rows:,} faces"
        return Comparison(name, title, "faces a second", on(work, *solvers) + slow)

    classic32 = Work("classic", "float32")
    classic64 = Work("classic", "float64")
    some_classic = replace(classic32, rows=faces(512))
    some_poses = Work("faces", rows=faces(4096))
    small_swarm = rastrigin(1024, 32)
    return [
        one_face("gpu-classic-float32", classic32, CUDA, JAX, EVOX, ONE_THREAD),
        one_face("gpu-classic-float64", classic64, CUDA, JAX, ONE_BLOCK, ONE_THREAD),
        one_face("gpu-classic-23", replace(classic32, particles=23), CUDA, JAX),
        one_face("gpu-classic-40", replace(classic32, particles=40), CUDA, JAX),
        batch(
            "gpu-classic-batch",
            replace(classic32, rows=faces(16_384)),
            [CUDA, JAX],
            on(some_classic, ALL_CORES),
        ),
        one_swarm("gpu-rastrigin-small", small_swarm, CUDA, JAX, EVOX, ALL_CORES),
        one_swarm("gpu-rastrigin-medium", rastrigin(16_384, 64), CUDA, JAX, EVOX, ALL_CORES),
        one_swarm("gpu-rastrigin-63", rastrigin(16_384, 63), CUDA, JAX),
        one_swarm("gpu-rastrigin-large", rastrigin(2**20, 64, 200), CUDA, JAX, EVOX),
        batch(
            "gpu-pose-batch",
            # Workers would share more faces than this, and their timers do not add up.
            Work("faces", rows=faces(65_536)),
            [CUDA],
            on(some_poses, ALL_CORES, ITERATIVE, SQPNP),
        ),
        one_face("cpu-classic-float32", classic32, ONE_THREAD, REFERENCE),
        one_face("cpu-classic-float64", classic64, ONE_THREAD, REFERENCE, PYSWARMS),
        one_swarm(
            "cpu-rastrigin", replace(small_swarm, precision="float64"), ONE_THREAD, PAGMO, PYSWARMS
        ),
        Comparison(
            "cpu-pose",
            "Default pose, 68 points, a face",
            "face",
            on(some_poses, ONE_THREAD, ITERATIVE, SQPNP),
        ),
        batch("cpu-classic-batch", some_classic, [ALL_CORES, ONE_THREAD], []),
        batch("cpu-pose-batch", some_poses, [ALL_CORES, ONE_THREAD], []),
        Comparison("process", "Default pose, one face", "face", on(Work("faces"), PROCESS)),
    ]
