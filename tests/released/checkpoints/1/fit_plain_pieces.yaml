fit:
  data: decays.csv
  by: id
  formula: a*exp(-t/tau) + c
  parameters: {a: [0, 20], tau: [0.1, 50], c: [-2, 2]}
swarm: {strategy: plain, particles: 16, iterations: 1000000}
stop: {stall: 30000, target: 0.5}
device: reference
