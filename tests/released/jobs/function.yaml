minimize: {function: rosenbrock, dimensions: 2}
swarm: {restarts: 2}
