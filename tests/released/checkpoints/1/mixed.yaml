minimize:
  formula: |
    ripples = sum((x - 1.3)^2 + 10*(1 - cos(2*pi*(x - 1.3))))
    ripples + (teeth - 17.4)^2/10 + abs(bore - 5.8) + log10(rate/0.02)^2
  parameters:
    x: {min: -5, max: 5, size: 4}
    teeth: {min: 12, max: 60, integer: true}
    bore: {values: [4, 5, 6, 8]}
    rate: {min: 1e-6, max: 10, scale: log}
    offset: 2
  constraints:
    - sum(x) + offset <= teeth/3
stop: {evaluations: 8000}
device: reference
