"""Plausible mistakes in the entropy tasks. The option ``fault`` picks one."""

import numpy as np
from scipy.special import log_softmax, softmax, xlogy

from bakeoff import Backend, hookimpl

backend = Backend("entropies", options={"fault": "none"})


def nats(p):
    return -xlogy(p, p).sum(axis=1)


def one_bad_row(p):
    values = nats(p)
    values[7321] *= 1 + 1e-9
    return values


def sorts_its_input(p):
    p.sort(axis=1)
    return nats(p)


def picked(table, target):
    return table[np.arange(len(target)), target]


def losses(logits, target):
    return -picked(log_softmax(logits, axis=1), target)


ENTROPY = {
    "none": nats,
    "bits": lambda p: nats(p) / np.log(2),
    "base-ten": lambda p: nats(p) / np.log(10),
    "sign": lambda p: -nats(p),
    "half-precision": lambda p: nats(p.astype(np.float16)).astype(p.dtype),
    "single-precision": lambda p: nats(p.astype(np.float32)).astype(p.dtype),
    "epsilon-added": lambda p: -(p * np.log(p + 1e-12)).sum(axis=1),
    "log-of-zero": lambda p: -(p * np.log(p)).sum(axis=1),
    "last-class-dropped": lambda p: nats(p[:, :-1]),
    "one-bad-row": one_bad_row,
    "rows-reversed": lambda p: nats(p)[::-1],
    "column-shape": lambda p: nats(p)[:, None],
    "wrong-axis": lambda p: nats(p.T),
    "sorts-its-input": sorts_its_input,
}
KL_DIVERGENCE = {
    "none": lambda p, q: (xlogy(p, p) - xlogy(p, q)).sum(axis=1),
    "swapped": lambda p, q: (xlogy(q, q) - xlogy(q, p)).sum(axis=1),
    "epsilon-clamp": lambda p, q: xlogy(p, p / np.maximum(q, 1e-15)).sum(axis=1),
    "cross-entropy": lambda p, q: -xlogy(p, q).sum(axis=1),
    "mean-over-classes": lambda p, q: xlogy(p, p / q).mean(axis=1),
}
LOSS = {
    "none": lambda logits, target: losses(logits, target).mean(),
    "sum": lambda logits, target: losses(logits, target).sum(),
    "not-reduced": losses,
    "softmax-twice": lambda logits, target: losses(softmax(logits, axis=1), target).mean(),
    "classes-from-one": lambda logits, target: losses(logits, target - 1).mean(),
    "unshifted": lambda z, target: (np.log(np.exp(z).sum(axis=1)) - picked(z, target)).mean(),
}


@hookimpl
def entropy(p, options):
    return ENTROPY[options["fault"]](p)


@hookimpl
def kl_divergence(p, q, options):
    return KL_DIVERGENCE[options["fault"]](p, q)


@hookimpl
def cross_entropy_loss(logits, target, options):
    return LOSS[options["fault"]](logits, target)
