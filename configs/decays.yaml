# A batch: one decay for each sample in a table. Counts are Poisson, so they need no sigma.
fit:
  data: ../data/decays.csv
  formula: amplitude*exp(-t/tau) + offset
  y: counts
  by: sample
  loss: poisson
  parameters:
    amplitude: [1, 1e4]
    tau: {min: 0.1, max: 100, scale: log}
    offset: [0, 200]
