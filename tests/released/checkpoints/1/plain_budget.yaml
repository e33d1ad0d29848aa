maximize:
  formula: 9 - (k - 6.4)^2 - (a - 3)^2 - (b - a)^2
  parameters:
    k: {min: 3, max: 10, integer: true}
    a: [-5, 5]
    b: [-5, 5]
  constraints:
    - a + b <= 4
polish: false
swarm: {strategy: plain, particles: 8, iterations: 30, restarts: 5}
stop: {evaluations: 600}
device: reference
