"""Real libraries, held to the laws. `python -m tests.scoreboard` writes `docs/scoreboard.md`."""
