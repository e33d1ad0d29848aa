minimize: {function: rastrigin, dimensions: 3}
