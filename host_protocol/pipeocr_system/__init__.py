"""What the operating system allows this process. Standard library only."""

from .cpus import usable_cpus

__all__ = ["usable_cpus"]
