"""The random streams of scikit-learn's learners, which decide row order and ties."""

import numpy as np

from boostbound.boosting.jit import helper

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


class RoundSeeds:
    """Draws a round's `random_state`, and the xorshift seed that the learner derives from it."""

    def __init__(self, ensemble_stream: np.random.RandomState, discarded: int) -> None:
        self._ensemble_stream = ensemble_stream
        self._discarded = discarded
        # Reseeding is many times cheaper than making a generator.
        self._learner_stream = np.random.RandomState(np.random.MT19937(0))

    def draw(self) -> tuple[int, int]:
        random_state = self._ensemble_stream.randint(SEED_LIMIT)
        self._learner_stream.seed(random_state)
        for _ in range(self._discarded):
            self._learner_stream.randint(1, SEED_LIMIT)
        return random_state, self._learner_stream.randint(SEED_LIMIT)
