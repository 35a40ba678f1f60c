"""What the server's owner chooses, beyond the workers themselves."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    token: str | None = field(repr=False)
    # In seconds.
    upload_timeout: float
    shutdown_timeout: float
    access_log: bool
