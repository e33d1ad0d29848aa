minimize: {function: rosenbrock, dimensions: 4}
polish: false
precision: float32
swarm: {strategy: plain, particles: 8, iterations: 40, rule: comprehensive}
device: reference
