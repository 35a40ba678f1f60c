"""What the server's owner chooses, beyond the workers themselves."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    token: str | None = field(repr=False)
    # The name that it listens on, and those that a proxy gives it.
    own_name: str
    allowed_hosts: frozenset[str]
    on_loopback: bool
    # In seconds.
    upload_timeout: float
    shutdown_timeout: float
    access_log: bool
