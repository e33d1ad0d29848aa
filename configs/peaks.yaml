# Three Lorentzian lines on a sloping baseline, with no guess of where they are. The lines are
# elements of vectors, and come out in the same order for any seed.
fit:
  data: ../data/spectrum.csv
  formula: |
    lines = height / (1 + ((wavelength - centre)/width)^2)
    sum(lines) + baseline + slope*(wavelength - 450)
  y: intensity
  parameters:
    height: {min: 0, max: 200, size: 3}
    centre: {min: 450, max: 600, size: 3}
    width: {min: 1, max: 20, size: 3}
    baseline: [0, 50]
    slope: [-0.5, 0.5]
