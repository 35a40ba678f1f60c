"""The conformance suite for hosts. See README.md."""
