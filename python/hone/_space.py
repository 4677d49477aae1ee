"""Search by ask and tell, and the rule that predicts times at another size."""

import ctypes
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ._library import EFFORTS, Handle, Timings, c, choice, create, encode, extents
from ._params import Config, Params, config_text


def create_space(params: Params, conditions: Iterable[str]) -> Handle:
    space = create(c.space_create, c.space_release)
    for name in params.values:
        c.space_add_parameter(space, name, params.expression(name))
    for condition in conditions:
        c.space_add_condition(space, condition)
    return space


def valid_count(space: Handle) -> float:
    valid = ctypes.c_double()
    c.space_count(space, None, ctypes.byref(valid), None)
    return valid.value


def _parse(text: str) -> Handle:
    return create(c.config_parse, c.config_release, text)


class Search:
    """Configurations go in and out as their text."""

    def __init__(
        self, space: Handle, params: Params, strategy: str, budget: int = 0, effort: str = "normal"
    ) -> None:
        self._params = params
        self._search = create(c.search_create, c.search_release, space)
        c.search_set_strategy(self._search, strategy)
        c.search_set_budget(self._search, budget)
        c.search_set_effort(self._search, choice("effort", effort, EFFORTS))

    def add_prior(self, source: str, text: str, cost: float) -> None:
        c.search_add_prior(self._search, source, _parse(text), cost)

    def tell(self, text: str, cost: float) -> None:
        c.search_tell(self._search, _parse(text), cost)

    def ask(self, most: int) -> dict[str, Config]:
        asked: dict[str, Config] = {}
        while len(asked) < most:
            handle = create(c.search_ask, c.config_release, self._search)
            config = self._params.parse(c.config_text(handle)) if handle else None
            if config is None:
                break
            asked[config_text(config)] = config
        return asked


def predict_times(
    tiles: Mapping[str, Sequence[int]],
    measured: Mapping[tuple[int, ...], Mapping[str, float]],
    size: Sequence[int],
    compute_units: int,
) -> dict[str, float]:
    """For those of the configurations in `tiles` that the rule chooses among."""
    texts = (ctypes.c_char_p * len(tiles))(*map(encode, tiles))
    tile_table = np.array(list(tiles.values()), np.int64)
    sizes = np.array(list(measured), np.int64)
    times = np.array([[at.get(text, np.nan) for at in measured.values()] for text in tiles], float)
    timings = Timings(
        *(ctypes.addressof(texts), tile_table.ctypes.data, len(tiles)),
        *(sizes.ctypes.data, len(sizes), len(size), times.ctypes.data, compute_units),
    )
    predicted = np.empty(len(tiles))
    c.predict_times(ctypes.byref(timings), extents(size)[0], predicted.ctypes.data)
    return {text: t for text, t in zip(tiles, predicted.tolist(), strict=True) if t < np.inf}
