pose:
  landmarks: landmarks.csv
  model: model.csv
  camera: {width: 640, height: 480, focal_px: 600}
  search: all
polish: false
precision: float64
swarm: {strategy: plain, particles: 6, iterations: 20, restarts: 2}
device: reference
