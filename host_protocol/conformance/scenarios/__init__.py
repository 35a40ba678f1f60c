"""Every case, by name. A case is a function of a `Trial` that raises if the host is wrong."""

import inspect
from collections.abc import Callable

from ..trial import Trial
from . import documents, faults, finding, fresh, fuzz, inputs, pools, schemas, table

Case = Callable[[Trial], None]


def cases(mutations: int) -> dict[str, Case]:
    """The public functions of these modules, the rows of `cases.toml`, and that many mutated replies."""
    found: dict[str, Case] = {}
    for module in (faults, pools, fresh, inputs, documents, finding, schemas):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                found[f"{module.__name__.rpartition('.')[2]}.{name}"] = function
    return found | table.cases() | fuzz.cases(mutations)
