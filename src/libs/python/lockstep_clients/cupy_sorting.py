"""CuPy sorts with machine code from Thrust, and its sparse matrices sort. NumPy does that here."""

from __future__ import annotations

from types import ModuleType
from typing import Any


def adapt(cupy: ModuleType) -> None:
    import numpy

    def array_at(address: int, dtype: Any, shape: tuple[int, ...]) -> Any:
        size = int(numpy.prod(shape)) * numpy.dtype(dtype).itemsize
        memory = cupy.cuda.UnownedMemory(address, size, None)
        return cupy.ndarray(shape, dtype, cupy.cuda.MemoryPointer(memory, 0))

    def order_of(values: Any, descending: bool) -> Any:
        """Stable, and with NaNs last in either direction."""
        if not descending:
            return values.argsort(kind="stable")
        order = values.shape[-1] - 1 - values[..., ::-1].argsort(kind="stable")[..., ::-1]
        are_nans = numpy.take_along_axis(values != values, order, -1)
        return numpy.take_along_axis(order, are_nans.argsort(kind="stable"), -1)

    def sort(
        dtype: Any, data: int, _: int, shape: tuple[int, ...], descending: bool = False
    ) -> None:
        array = array_at(data, dtype, shape)
        values = array.get()
        array.set(numpy.take_along_axis(values, order_of(values, descending), -1))

    def argsort(
        dtype: Any, order: int, data: int, _: int, shape: tuple[int, ...], descending: bool = False
    ) -> None:
        array_at(order, numpy.intp, shape).set(
            order_of(array_at(data, dtype, shape).get(), descending)
        )

    def lexsort(dtype: Any, order: int, keys: int, rows: int, count: int) -> None:
        array_at(order, numpy.intp, (count,)).set(
            numpy.lexsort(array_at(keys, dtype, (rows, count)).get())
        )

    vars(cupy.cuda.thrust).update(sort=sort, argsort=argsort, lexsort=lexsort)
