# The mix of eight imaginary assets with the least risk, among those that are expected to return
# enough. The cost is the standard deviation of a year's return.
minimize:
  formula: sqrt(share @ covariance @ share)
  data:
    covariance: ../data/covariance.csv
    returns: ../data/returns.csv
    wanted: 0.06
  parameters:
    share: {min: 0, max: 0.4, size: 8}
  constraints:
    - sum(share) == 1
    - returns @ share >= wanted
