minimize:
  formula: max(abs(x - [0.3, -1, 2, 0.7])) + abs(sum(x) - 2)
  parameters:
    x: {min: -5, max: 5, size: 4}
stop: {evaluations: 6000}
device: reference
