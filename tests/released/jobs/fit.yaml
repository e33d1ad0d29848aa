fit:
  data: plates.txt
  columns: [plate, well, t, counts, error]
  formula: a*exp(-t/tau)
  y: counts/1000
  sigma: error/1000
  by: [plate, well]
  loss: huber
  knee: 2
  parameters: {a: [0, 20], tau: [0.1, 50]}
