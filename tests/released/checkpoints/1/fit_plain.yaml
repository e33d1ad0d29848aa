fit:
  data: decays.csv
  by: id
  formula: a/(1 + t/tau) + c
  parameters: {a: [0, 20], tau: [0.1, 50], c: [-2, 2]}
polish: false
swarm: {strategy: plain, particles: 4, iterations: 20, restarts: 1}
device: reference
