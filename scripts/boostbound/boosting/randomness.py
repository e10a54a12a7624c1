"""The random streams of scikit-learn's base learners, which decide row order and ties."""

import numpy as np

from boostbound.boosting.jit import helper, kernel

SEED_LIMIT = np.iinfo(np.int32).max


@helper
def xorshift(state: np.uint32) -> np.uint32:
    """The next state of the 32-bit generator. Its low 31 bits are the random number."""
    bits = state if state else np.uint32(1)
    bits = np.uint32(bits ^ (bits << np.uint32(13)))
    bits = np.uint32(bits ^ (bits >> np.uint32(17)))
    return np.uint32(bits ^ (bits << np.uint32(5)))


@helper
def below(state: np.uint32, limit: int) -> np.int64:
    """The number in [0, limit) that a state stands for. 32-bit division is the fast one."""
    return np.int64(np.uint32(np.uint32(state & np.uint32(0x7FFFFFFF)) % np.uint32(limit)))


@helper
def _twister_output(seed: int, position: int) -> int:
    """An early output of `RandomState(seed)`, a Mersenne Twister, whose constants these are.

    Seeding all its words costs more than a small round. An output needs only three of them.
    """
    word = first = second = seed
    for index in range(1, position + 398):
        word = (1812433253 * (word ^ (word >> 30)) + index) & 0xFFFFFFFF
        first = word if index == position else first
        second = word if index == position + 1 else second
    mixed = (first & 0x80000000) | (second & 0x7FFFFFFF)
    word ^= (mixed >> 1) ^ (0x9908B0DF if mixed & 1 else 0)
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@kernel
def learner_seed(random_state: int, skips_one: bool) -> int:
    """`RandomState(random_state).randint(SEED_LIMIT)`, a base learner's xorshift seed.

    The perceptron skips one `randint(1, SEED_LIMIT)` first. A value out of range is drawn again.
    """
    position = 0
    if skips_one:
        while _twister_output(random_state, position) & SEED_LIMIT >= SEED_LIMIT - 1:
            position += 1
        position += 1
    while _twister_output(random_state, position) & SEED_LIMIT == SEED_LIMIT:
        position += 1
    return _twister_output(random_state, position) & SEED_LIMIT
