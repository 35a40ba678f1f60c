"""What a request runs under: its limits, its threads and the checks on its settings."""
