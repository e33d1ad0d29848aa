# Every setting, and every form of a parameter.
seed: 7
device: reference
threads: 1
precision: float64
polish: true
swarm:
  strategy: plain
  particles: 24
  iterations: 150
  restarts: 2
  rule: inertia
  inertia: {from: 0.9, to: 0.4, drop_after: 100}
  cognitive: 1.5
  social: 1.5
  max_velocity: 0.3
  topology: ring
  boundary: reflect
stop: {stall: 100, target: -1, evaluations: 20000, seconds: 600}
minimize:
  formula: |
    bowl = (a - 1)^2 + (b + 2)^2 + sum((x - [0.25, 0.5])^2)  # a named value
    bowl + log10(rate/0.01)^2 + (teeth - 17.2)^2 + (1 - cos(phase - 1)) + (bore - 5.9)^2 + g
  parameters:
    a: [0, 10]
    g: 9.81
    b: {min: -5, max: 5, start: 0}
    x: {min: -1, max: 1, size: 2, start: [0, 0.1]}
    rate: {min: 1e-6, max: 10, scale: log}
    teeth: {min: 12, max: 20, integer: true}
    phase: {min: 0, max: 2*pi, periodic: true}
    bore: {values: [4, 5, 6, 8]}
  constraints:
    - a + b >= 0
  tolerance: 1e-9
