# A damped oscillation. Its frequency has a local minimum every half hertz, where a local solver
# would stay. The Huber loss keeps three wild readings from pulling the curve.
fit:
  data: ../data/oscillation.csv
  formula: amplitude*exp(-t/tau)*cos(2*pi*hertz*t + phase) + offset
  y: volts
  sigma: 0.05
  loss: huber
  parameters:
    amplitude: [0, 10]
    tau: {min: 0.05, max: 20, scale: log}
    hertz: [0.5, 30]
    phase: {min: 0, max: 2*pi, periodic: true}
    offset: [-1, 1]
