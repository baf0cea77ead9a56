"""Attack the judge: draw a library, a table and a damage, and look for a false verdict.

`python -m tests.peers.attack` runs any number of cases. `docs/verdicts.md` has the method.
"""
