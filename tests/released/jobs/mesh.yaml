pose:
  landmarks: corners.csv
  model: {file: wedge.obj, landmarks: [0, 1, 2, 3, 5, 6], units: cm, axes: z_up}
  camera: {file: camera.yml}
