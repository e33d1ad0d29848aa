# Finds a function's minimum. Run it with `swarmfit run`; `swarmfit check` shows every default.
minimize:
  function: rosenbrock   # sphere | rastrigin | rosenbrock | ackley | griewank
  dimensions: 8

device: auto             # auto | cpu | cuda | reference
seed: 1
# swarm:
#   particles: 64
#   iterations: 2000     # for each restart
#   topology: ring       # global | ring
# stop: {stall: 100, target: 1e-10, evaluations: 100000, seconds: 60}
