# The standard of equal work: five landmarks, 17 dimensions, 24 particles, 3000 iterations of the
# textbook algorithm on the sum of squared pixel errors. Ten numbers cannot settle 16 unknowns
# without a prior, so the fit is reported as unidentifiable. For poses, start from pose.yaml.
pose:
  landmarks: ../data/classic_landmarks.csv
  model: ../data/classic_face.csv
  camera: {cx: 172.766, cy: 306.3046, focal_px: [100, 900]}
  search: all
  shape: 10
  shape_prior: false
  loss: squares
  bounds:
    tx_mm: [-450, 450]
    ty_mm: [-450, 450]
    tz_mm: 1000
    yaw_deg: [-90, 90]
    pitch_deg: [-90, 90]
    roll_deg: [-90, 90]

precision: float64
polish: false
swarm:
  strategy: plain
  particles: 24
  iterations: 3000
  rule: inertia
  inertia: {from: 0.9, to: 0.4, drop_after: 1500}
  cognitive: 2.0
  social: 2.0
  max_velocity: 0.1
  topology: global
  boundary: clamp
stop: {stall: off}
