minimize:
  formula: sum((x - 1.3)^2 + 10*(1 - cos(2*pi*(x - 1.3))))
  parameters:
    x: {min: -5, max: 5, size: 6}
precision: float32
stop: {evaluations: 6000}
device: reference
