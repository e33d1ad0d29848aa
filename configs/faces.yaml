# Eight generated faces with 68 landmarks, at the default settings. `make run` solves this job.
pose:
  landmarks: ../data/faces.csv
  camera: {width: 640, height: 480, focal_px: 600}
