image_width: 640
image_height: 480
camera_matrix: [600, 0, 320, 0, 600, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients: [0.1, 0, 0, 0, 0]
