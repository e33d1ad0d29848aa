pose:
  landmarks: example
  model: face
  camera: {width: 640, height: 480, hfov_deg: 56.145}
