"""The type of a vector inside a kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, models, register_model


class VectorType(types.Type):  # type: ignore[misc]
    """What Numba knows about a vector. A number, or a vector of one, stretches to any width."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        stretches = isinstance(other, types.Number) or other == VectorType(self.dtype, 1)
        return Conversion.safe if stretches else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


def _model(manager: Any, kind: VectorType) -> Any:
    element = manager.lookup(kind.dtype).get_value_type()
    return models.PrimitiveModel(manager, kind, ir.VectorType(element, kind.width))


def _stretch(context: Any, code: Any, source: Any, target: VectorType, value: Any) -> Any:
    index = ir.IntType(32)
    if isinstance(source, types.Number):
        number = context.cast(code, value, source, target.dtype)
        value = code.insert_element(ir.VectorType(number.type, 1)(ir.Undefined), number, index(0))
    return code.shuffle_vector(value, value, ir.VectorType(index, target.width)(None))


register_model(VectorType)(_model)
lower_cast(types.Number, VectorType)(_stretch)
lower_cast(VectorType, VectorType)(_stretch)
