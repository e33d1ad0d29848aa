pose:
  landmarks: ../checkpoints/1/frames.csv
  format: csv
  model: {file: ../checkpoints/1/model.csv, landmarks: all, units: mm, axes: y_down}
  camera: {width: 640, height: 480, focal_px: 600, cx: 320, cy: 240}
  search: auto
  shape: 3
  shape_prior: true
  noise_px: 1.5
  loss: huber
  normalized: false
  mirrored: false
  track: true
  angles: aflw
  bounds:
    tx_mm: [-500, 500]
    ty_mm: [-500, 500]
    tz_mm: [200, 2000]
    yaw_deg: [-90, 90]
    pitch_deg: [-60, 60]
    roll_deg: [-60, 60]
