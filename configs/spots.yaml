# A 2-D Gaussian in each of a stack of small images, as in localisation microscopy. In an array of
# shape (images, height, width), x and y count pixels from 0, and `value` is what is fitted.
fit:
  data: ../data/spots.npy
  formula: |
    r2 = (x - x0)^2 + (y - y0)^2
    height*exp(-r2 / (2*width^2)) + background
  loss: poisson
  parameters:
    height: [1, 1000]
    x0: [0, 6]
    y0: [0, 6]
    width: [0.5, 3]
    background: [0.1, 100]
