maximize:
  formula: a*b
  parameters: {a: [0, 5], b: {min: 0, max: 5, scale: linear}}
  constraints: a + 2*b == 4
  tolerance: 1e-9
stop: {evaluations: 5000}
