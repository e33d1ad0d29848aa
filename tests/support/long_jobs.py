"""Jobs of each kind that last under a second, for the tests of checkpoints and ranks."""

import math
import random

from harness import ROOT

CAMERA = "camera: {width: 640, height: 480, focal_px: 600}"
DECAY = "formula: a*exp(-t/tau), parameters: {a: [0, 10], tau: [0.1, 50]}"
JOBS = {
    "faces": f"pose: {{landmarks: faces.csv, {CAMERA}}}",
    "clip": f"pose: {{landmarks: faces.csv, track: true, shape: 0, {CAMERA}}}",
    "long_faces": f"pose: {{landmarks: example, {CAMERA}}}\n"
    "swarm: {strategy: plain, iterations: 10000, restarts: 2}\nstop: {stall: off}",
    "curves": f"fit: {{data: curves.csv, by: id, {DECAY}}}\nswarm: {{iterations: 200}}\n"
    "stop: {stall: off}",
    "one_curve": f"fit: {{data: curves.csv, {DECAY}}}\n"
    "swarm: {strategy: plain, iterations: 5, restarts: 15}",
    "table": "minimize: {formula: 'sum((x - t)^2) - 3*sum(cos(5*x + y))', each: problems.csv,\n"
    "  parameters: {x: {min: -5, max: 15, size: 2}}, constraints: 'x[0] <= x[1] + 1'}\n"
    "swarm: {restarts: 40}",
    "front": "minimize: {objectives: ['sum(x^2)', 'sum((x - 1)^2)', 'sum(sin(3*x))'],\n"
    "  parameters: {x: {min: -2, max: 2, size: 6}}}\nstop: {evaluations: 600000, stall: off}",
    "swarm": "minimize: {function: rosenbrock, dimensions: 50}\nprecision: float32\n"
    "swarm: {strategy: plain, particles: 500, iterations: 3000, restarts: 2}\nstop: {stall: off}",
    "searches": "minimize: {function: griewank, dimensions: 20}\n"
    "stop: {evaluations: 250000, stall: off}",
}


def write_jobs(folder):
    draws = random.Random(1)
    header, *faces = (ROOT / "data/faces.csv").read_text().splitlines()
    rows = [f"{header},frame,person"]
    for row in range(9000):
        person = 0 if row % 3 else 1
        pixels = [f"{float(x) + draws.gauss(0, 1):.1f}" for x in faces[person].split(",")[1:]]
        rows.append(f"{row},{','.join(pixels)},{row},{person}")
    (folder / "faces.csv").write_text("\n".join(rows) + "\n")

    rows = ["id,t,y"]
    for curve in range(3000):
        a, tau = draws.uniform(1, 9), draws.uniform(1, 20)
        rows += [f"{curve},{t},{a * math.exp(-t / tau) + draws.gauss(0, 0.1)}" for t in range(10)]
    (folder / "curves.csv").write_text("\n".join(rows) + "\n")
    (folder / "problems.csv").write_text("\n".join(rows[:1500]) + "\n")

    for name, text in JOBS.items():
        (folder / f"{name}.yaml").write_text(f"{text}\ndevice: cpu\n")
