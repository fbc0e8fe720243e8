"""Checks of what C cannot see behind a pointer: shapes, types and ranges."""

import operator
from collections.abc import Sequence
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Shape = Sequence[int | None]
"""None stands for any length."""

T = TypeVar("T")


def check_shape(name: str, found: Sequence[int], wanted: Shape) -> None:
    if len(found) != len(wanted) or any(
        size not in (None, own) for own, size in zip(found, wanted, strict=True)
    ):
        text = ", ".join("n" if size is None else str(size) for size in wanted)
        raise ValueError(f"{name} has the shape {tuple(found)}, but must have ({text})")


def numbers(name: str, given: ArrayLike, shape: Shape | None, kinds: str = "fiu") -> NDArray[Any]:
    """`given` as an array, with no copy if it is one."""
    try:
        array = np.asarray(given)
    except (TypeError, ValueError) as cause:
        raise TypeError(f"{name} is no array of numbers on the host: {cause}") from None
    if array.size and array.dtype.kind not in kinds:
        wanted = "numbers" if "f" in kinds else "integers"
        raise TypeError(f"{name} holds {array.dtype}, but must hold {wanted}")
    if shape is not None:
        check_shape(name, array.shape, shape)
    return array


def packed(array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """As C reads it. That is `array` itself where it can be."""
    return np.require(array, dtype, ("C_CONTIGUOUS", "ALIGNED"))


def floats(name: str, given: ArrayLike, shape: Shape) -> NDArray[np.float32]:
    return packed(numbers(name, given, shape), np.float32)


def integers(
    name: str, given: ArrayLike, length: int | None = None, dtype: Any = np.int32
) -> NDArray[Any]:
    array = numbers(name, given, [length], "iu")
    converted = packed(array, dtype)
    if converted is not array and (converted != array).any():
        wrong = array[converted != array][0]
        raise ValueError(f"{name} holds {wrong}, which does not fit {converted.dtype}")
    return converted


def unsigned(name: str, given: int) -> int:
    try:
        value = operator.index(given)
    except TypeError:
        raise TypeError(f"{name} must be an integer, and not {type(given).__name__}") from None
    if not 0 <= value < 2**32:
        raise ValueError(f"{name} is {value}, which is out of range")
    return value


def choice(name: str, given: str, names: Any) -> int:
    """`names` is a Literal in the order of a C enum."""
    if given not in get_args(names):
        raise ValueError(f"{name} is {given!r}, but must be one of {', '.join(get_args(names))}")
    return get_args(names).index(given)


def flags(*are_set: bool) -> int:
    """From the lowest bit up."""
    return sum(1 << bit for bit, is_set in enumerate(are_set) if is_set)


def instance(name: str, given: object, kind: type[T]) -> T:
    if not isinstance(given, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, and not {type(given).__name__}")
    return given
