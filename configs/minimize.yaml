# Finds a formula's minimum. Run it with `swarmfit run`; `swarmfit check` shows every default.
minimize:                        # or maximize
  formula: (1 - a)^2 + 100*(b - a^2)^2 + sum((x - 0.5)^2)
  parameters:
    a: [-5, 5]
    b: {min: -5, max: 5, start: 0}
    x: {min: -1, max: 1, size: 3}          # a vector: x[0], x[1:], sum(x)
    # teeth: {min: 12, max: 60, integer: true}
    # size_mm: {values: [4, 5, 6, 8]}
    # rate: {min: 1e-6, max: 10, scale: log}
    # phase: {min: 0, max: 2*pi, periodic: true}
    # g: 9.81                              # fixed
  constraints:
    - a^2 + b^2 <= 1.5
    # - a + b == 1

device: auto                     # auto | cpu | cuda | reference
seed: 1
# swarm:
#   particles: 64
#   iterations: 2000             # for each restart
#   topology: ring               # global | ring
# stop: {stall: 100, target: 1e-10, evaluations: 100000, seconds: 60}
