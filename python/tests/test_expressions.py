import itertools
import math
import random

import numpy as np
import pytest

import hone
from hone._expressions import Translator
from hone._params import Params, config_text
from hone._space import Search, create_space

VALUES = {"a": [-3, 0, 1, 2, 6, 8], "b": [0, 1, 4, 5], "kind": ["x", "y,z"], "on": [False, True]}
PARAMS = Params(VALUES)


def valid_in_hone(function):
    space = create_space(PARAMS, [Translator(PARAMS, {}).condition(function)])
    return set(Search(space, PARAMS, "exhaustive").ask(1000))


def valid_in_python(function):
    def holds(config):
        try:
            return function(config)
        except ZeroDivisionError:
            return False

    configs = (dict(zip(VALUES, point)) for point in itertools.product(*VALUES.values()))
    return {config_text(config) for config in configs if holds(config)}


@pytest.mark.parametrize(
    "function",
    [
        lambda p: 2 <= p["a"] * p["b"] <= 30,
        lambda p: not p["on"] or p["a"] % p["b"] == 0,
        lambda p: max(p["a"], p["b"], 2) == 2 and p["kind"] != "x",
        lambda p: math.ceil(p["a"] / 4) == -(-p["b"] // 4),
        lambda p: p["a"] in (1, 8) or (-2) ** p["b"] > 1,
        lambda p: p["a"] in {1, 8},
        lambda p: np.prod([p["a"], p["b"]]) > 5,
        lambda p: {0: p["a"]}.get(p["b"], 0) > 0 or p["kind"].startswith("y"),
        lambda p: isinstance(p["a"], int) and p["a"] > 1,
        lambda p: p["on"] is True,
        lambda p: sum(range(p["a"])) > 3,
        lambda p: f"{p['a']}" == "6",
    ],
)
def test_a_function_allows_what_it_does_in_python(function):
    assert valid_in_hone(function) == valid_in_python(function)


def test_random_functions_allow_what_they_do_in_python():
    draw = random.Random(1)

    def term(depth):
        if depth == 0:
            return draw.choice(["p['a']", "p['b']", "p['on']", "2", "-3"])
        form = draw.choice(
            [f"({{}} {sign} {{}})" for sign in "+ - * // % & < == and or".split()]
            + ["min({}, {})", "(abs({}) if {} else 1)"]
        )
        return form.format(term(depth - 1), term(draw.randrange(depth)))

    for _ in range(60):
        text = f"lambda p: {term(3)} or p['a'] == 8"
        if valid := valid_in_python(eval(text)):
            assert valid_in_hone(eval(text)) == valid, text


def test_arithmetic_on_a_size_holds_at_other_sizes_and_a_table_does_not():
    translator = Translator(PARAMS, {"n": 10})
    groups, height = translator.axes(lambda n, b: (min(n, 100) + b, 2))
    assert [eval(groups, {"n": n, "b": 1}) for n in (10, 1000)] == [11, 101]
    assert (eval(height, {"n": 1}), translator.fixed_extents) == (2, set())
    translator.expression(lambda n: int(np.sqrt(n)))
    assert translator.fixed_extents == {"n"}


def test_an_unknown_name_and_a_huge_table_are_refused():
    with pytest.raises(hone.InputError, match="takes c, which is none of"):
        Translator(PARAMS, {}).condition(lambda a, c: a > c)
    wide = Translator(Params({name: range(100) for name in "xyz"}), {})
    with pytest.raises(hone.InputError, match="write it as a string"):
        wide.condition(lambda x, y, z: int(x) + int(y) + int(z) > 5)


def test_values_come_back_as_they_were_given():
    values = [np.float32, None, (1, 2), 1e-7, 100000.0, " a=b%20,", np.int64(3)]
    params = Params({"v": values})
    found = Search(create_space(params, []), params, "exhaustive").ask(100)
    assert [config["v"] for config in found.values()] == values
