# The cheapest cylindrical pressure vessel with round heads that holds 750 cubic feet. Lengths are
# in inches, and steel comes in sixteenths of one. The best design costs 6059.714.
minimize:
  formula: |
    shell = shell_sixteenths/16
    head = head_sixteenths/16
    volume = pi*radius^2*length + 4/3*pi*radius^3
    material = 0.6224*shell*radius*length + 1.7781*head*radius^2
    welding = 3.1661*shell^2*length + 19.84*shell^2*radius
    material + welding
  parameters:
    shell_sixteenths: {min: 1, max: 99, integer: true}
    head_sixteenths: {min: 1, max: 99, integer: true}
    radius: [10, 200]
    length: [10, 200]
  constraints:
    - shell >= 0.0193*radius
    - head >= 0.00954*radius
    - volume/12^3 >= 750
