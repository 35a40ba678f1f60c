"""The calls that a pool has let in, and which of them is next."""

from .call import Call


class CallQueue:
    def __init__(self) -> None:
        self.admitted: list[Call] = []  # in order
        # Those that wait for a worker, and those that wait for all the workers to be ready.
        self.asking: set[Call] = set()
        self.warming: set[Call] = set()

    def first_in_line(self) -> Call | None:
        return next((call for call in self.admitted if call in self.asking), None)

    def wake(self) -> None:
        """Wake whoever may now get further."""
        for call in filter(None, (self.first_in_line(), *self.warming)):
            call.wake()
