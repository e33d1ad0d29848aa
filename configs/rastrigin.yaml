# One swarm on fixed work, for timing. Resize it with --set swarm.particles=1048576 and
# --set minimize.dimensions=64.
minimize: {function: rastrigin, dimensions: 32}

precision: float32
polish: false
swarm:
  strategy: plain
  particles: 1024
  iterations: 1000
  rule: constriction
  topology: global
  boundary: clamp
stop: {stall: off}
