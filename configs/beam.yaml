# A steel tube, 2 m long, is fixed at one end and carries 1 kN at the other. A light one sags, and a
# stiff one is heavy. The result lists the best trades between the two. Lengths are in mm.
minimize:
  formula: |
    area = width*height - (width - 2*wall)*(height - 2*wall)
    inertia = (width*height^3 - (width - 2*wall)*(height - 2*wall)^3)/12
  objectives:
    mass: 7.85e-6*area*2000
    sag: 1000*2000^3/(3*210000*inertia)
  parameters:
    width: [20, 60]
    height: [20, 120]
    wall: {values: [2, 3, 4, 5]}
  constraints:
    - 1000*2000*height/2/inertia <= 160   # the stress, in MPa
    - height <= 3*width                   # or it would twist
    - height <= 40*wall                   # or its sides would buckle
