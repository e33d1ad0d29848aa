minimize:
  formula: max(abs(x - [0.3, -1, 2, 0.7])) + abs(sum(x) - 2)
  parameters:
    x: {min: -5, max: 5, size: 4}
swarm: {iterations: 10, restarts: 0}
stop: {seconds: 3436}
device: reference
