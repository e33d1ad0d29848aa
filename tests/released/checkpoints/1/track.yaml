pose:
  landmarks: frames.csv
  model: model.csv
  camera: {width: 640, height: 480, focal_px: 600}
  track: true
device: reference
