fit:
  data: wave.csv
  formula: a*sin(w*t + phase)
  sigma: 0.05
  loss: huber
  parameters: {a: [0, 5], w: [0.1, 3], phase: {min: 0, max: 2*pi, periodic: true}}
swarm: {particles: 4, iterations: 6}
device: reference
