minimize:
  formula: sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)
  parameters:
    x: {min: -5, max: 10, size: 4}
polish: false
swarm: {strategy: plain, particles: 8, iterations: 40}
device: reference
