# Ten circles in a unit square, which must not overlap, with the largest sum of radii.
maximize:
  formula: sum(r)
  parameters:
    x: {min: 0, max: 1, size: 10}
    y: {min: 0, max: 1, size: 10}
    r: {min: 0, max: 0.5, size: 10}
  constraints:
    - r <= x <= 1 - r                   # for each circle
    - r <= y <= 1 - r
    - hypot(x[i] - x[j], y[i] - y[j]) >= r[i] + r[j] for i in range(len(r)) for j in range(i)
