"""The costs of the Python jobs in checkpoints/. A checkpoint cannot tell if one has changed."""

import math


def ripples(x):
    return sum((v - 1.3) ** 2 + 10 * (1 - math.cos(2 * math.pi * (v - 1.3))) for v in x)


def kink(x):
    return max(abs(x - [0.3, -1, 2, 0.7])) + abs(sum(x) - 2)


def valley(x):
    gap, miss = x[1:] - x[:-1] * x[:-1], 1 - x[:-1]
    return sum(100 * gap * gap + miss * miss)
