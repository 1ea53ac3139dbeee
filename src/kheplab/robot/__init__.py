"""Worlds and the simulated Khepera. Knows nothing of networks.

Lengths are in mm, with x to the right and y downward. A heading is in radians, anticlockwise on
screen: 0 faces right and pi/2 faces up.
"""
