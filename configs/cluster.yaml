# The arrangement of 13 atoms with the lowest Lennard-Jones energy. It is an icosahedron around one
# atom, and its energy is -44.326801. For another cluster, change the three sizes.
minimize:
  formula: |
    n = len(x)
    squared(i, j) = (x[i] - x[j])^2 + (y[i] - y[j])^2 + (z[i] - z[j])^2
    energy(s) = 4*(1/s^6 - 1/s^3)       # of one pair, from its squared distance
    sum(energy(squared(i, j)) for i in range(n) for j in range(i))
  parameters:
    x: {min: -2.5, max: 2.5, size: 13}
    y: {min: -2.5, max: 2.5, size: 13}
    z: {min: -2.5, max: 2.5, size: 13}
