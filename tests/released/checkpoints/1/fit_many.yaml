fit:
  data: many_decays.csv
  by: id
  formula: a*exp(-t/tau) + c
  parameters: {a: [0, 20], tau: [0.1, 50], c: [-2, 2]}
swarm: {particles: 4, iterations: 5, restarts: 7}
device: reference
