fit:
  data: {t: t.npy, counts: counts.npy}
  formula: a*exp(-t/tau)
  y: counts
  loss: poisson
  parameters: {a: [1, 2e4], tau: [0.1, 50]}
