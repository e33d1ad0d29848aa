minimize: {function: rosenbrock, dimensions: 3}
polish: false
swarm: {particles: 8, iterations: 20, restarts: 2}
