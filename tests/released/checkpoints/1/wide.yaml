minimize:
  formula: sum((log10(x) - 1.3)^2 + 3*(1 - cos(2*pi*(log10(x) - 1.3))))
  parameters:
    x: {min: 1e-4, max: 1e5, size: 5}
stop: {evaluations: 6000}
device: reference
