"""Arrays that a kernel hands on without counting references.

numba counts them at every call of another kernel, which took a third of the theory's time.
"""
# mypy: allow-untyped-defs

from numba import types
from numba.extending import intrinsic


def _uncounted(context, builder, kind, value):
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        return builder.insert_value(value, array.meminfo.type(None), 0)
    for index, member in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        entry = _uncounted(context, builder, member, builder.extract_value(value, index))
        value = builder.insert_value(value, entry, index)
    return value


@intrinsic
def borrow(_, owned):
    """An array, or a tuple of them, that doesn't keep its memory alive. It must not be returned.

    `owned` must be an argument of the calling kernel, or go to `give_back` after the last use.
    """
    return owned(owned), lambda c, builder, _, values: _uncounted(c, builder, owned, *values)


@intrinsic
def give_back(_, owned):
    """Does nothing, but `owned` lives until here."""
    return types.none(owned), lambda context, *_: context.get_dummy_value()
