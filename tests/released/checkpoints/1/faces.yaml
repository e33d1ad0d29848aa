pose: {landmarks: example, shape: 0, camera: {width: 640, height: 480, focal_px: 600}}
