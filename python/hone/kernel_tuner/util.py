"""What scripts use of kernel_tuner.util."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any


class ErrorConfig(str):
    """The `__error__` of a result that failed. It reads as the name of its class."""

    def __new__(cls, *_: Any) -> "ErrorConfig":
        return super().__new__(cls, cls.__name__)


class CompilationFailedConfig(ErrorConfig):
    pass


class RuntimeFailedConfig(ErrorConfig):
    """It was refused, crashed or hung."""


class ValidationFailed(ErrorConfig):
    """Its output was wrong."""


def get_best_config(
    results: Iterable[dict[str, Any]], objective: str, objective_higher_is_better: bool = False
) -> dict[str, Any]:
    choose = max if objective_higher_is_better else min
    return choose((r for r in results if "__error__" not in r), key=lambda r: r[objective])


def get_config_string(
    params: Mapping[str, Any],
    keys: Collection[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    return ", ".join(
        f"{key}={value:{'.3f' if isinstance(value, float) else ''}}{(units or {}).get(key, '')}"
        if isinstance(value, float | int)
        else f"{key}={value}"
        for key, value in params.items()
        if not keys or key in keys
    )
