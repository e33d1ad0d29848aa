# Fits a head pose to each face. Run it with `swarmfit run`; `swarmfit check` shows every default.
pose:
  landmarks: example   # replace with your file: id,x0,y0,x1,y1,... in pixels, or a detector's own
  model: face          # the built-in face, or a model file
  camera:
    width: 640
    height: 480
    focal_px: 600      # or hfov_deg: 56; a range such as [300, 1500] fits it
    # file: camera.yml # a calibration from OpenCV or ROS, in place of focal_px
  # shape: 0           # how many of the model's modes to fit: all by default, 0 is rigid
  # loss: cauchy       # cauchy | huber | squares
  # normalized: true   # coordinates are shares of the width and height
  # mirrored: true     # a selfie
  # track: true        # the rows are frames of a video; `live: true` uses only the past
  # fitted: true       # adds the fitted landmarks, and which ones agree with the pose
  # angles: aflw       # swarmfit | aflw | openface
  # bounds: {tz_mm: [300, 2000], yaw_deg: [-90, 90]}

device: auto           # auto | cpu | cuda | reference
seed: 1
