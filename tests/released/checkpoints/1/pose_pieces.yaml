pose:
  landmarks: landmarks.csv
  model: model.csv
  camera: {width: 640, height: 480, focal_px: 600}
swarm: {particles: 8, iterations: 100000}
stop: {stall: 3000}
device: reference
