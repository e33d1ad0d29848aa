fit:
  data: decays.csv
  by: id
  formula: a*exp(-t/tau) + c
  parameters: {a: [0, 20], tau: [0.1, 50], c: [-2, 2]}
swarm: {particles: 8, iterations: 1000000, restarts: 1}
stop: {stall: 30000, target: 0.1}
device: reference
