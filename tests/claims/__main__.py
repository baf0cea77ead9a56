"""Recompute every claim, and print the table of docs/claims.md."""

from tests.claims.claims import QUICK, SLOW, line_for

if __name__ == "__main__":
    print("| Claim | Measured | Expected | Holds |\n|---|---|---|---|")
    for group in QUICK + SLOW:
        for row in group():
            print(line_for(*row), flush=True)
