fit:
  data: example
  formula: a*exp(-t/tau) + c
  y: counts
  by: sample
  parameters: {a: [1, 1e4], tau: [0.1, 100], c: [0, 200]}
