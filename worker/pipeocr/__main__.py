"""`python -m pipeocr` is the `pipeocr` command."""

from .cli import main

raise SystemExit(main())
