fit:
  data: decay.csv
  formula: a*exp(-t/tau) + c
  parameters: {a: [0, 20], tau: [0.1, 50], c: [-2, 2]}
device: reference
