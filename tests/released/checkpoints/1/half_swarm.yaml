minimize: {function: rosenbrock, dimensions: 3}
polish: false
swarm: {strategy: plain, particles: 8, iterations: 20}
