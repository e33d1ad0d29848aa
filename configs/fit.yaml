# Fits a formula to each curve of a table, from bounds alone. Run it with `swarmfit run`, and add
# `--report fit.html` to see the curves. `swarmfit check` shows every default.
fit:
  data: example        # replace with your CSV or .npy file; this one has sample,t,counts,error
  formula: amplitude*exp(-t/tau) + offset      # a name that is no parameter is a column
  y: counts            # a column, or a formula of columns such as log(counts)
  sigma: error         # optional: the standard deviation of each y
  by: sample           # optional: one fit for each value of this column
  loss: squares        # squares | huber | poisson
  parameters:
    amplitude: [0, 1e4]
    tau: {min: 0.1, max: 100, scale: log}
    offset: [0, 200]   # one number fixes a parameter

device: auto           # auto | cpu | cuda | reference
seed: 1
