"""`python -m twentyfold`."""

from twentyfold.cli import main

main()
