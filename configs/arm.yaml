# Inverse kinematics: the joint angles that bring the tip of a planar arm to each target of a table.
# The cost is the distance that is left, so it is above 0 only for a target out of reach.
minimize:
  formula: |
    heading = [sum(q[j] for j in range(i + 1)) for i in range(4)]
    hypot(dot(links, cos(heading)) - x, dot(links, sin(heading)) - y)
  data: {links: [0.4, 0.3, 0.2, 0.1]}
  each: targets.csv
  parameters:
    q: {min: -2.5, max: 2.5, size: 4}
