"""The text of `docs/scoreboard.md`."""

from pathlib import Path

from tests.scoreboard.faults import HARMS, shown
from tests.scoreboard.libraries import ROOT, file_of_faults
from tests.scoreboard.outcomes import PREDICTIONS, SHAP_VALUES

PATH = ROOT / "docs" / "scoreboard.md"

COLUMNS = [
    *("trees", "settings", "forests", "boosting", "sizes", "close races", "extreme values"),
    *(PREDICTIONS, SHAP_VALUES),
]

PAGE = Path(__file__).with_suffix(".md").read_text(encoding="utf-8")


def row(*cells):
    return f"| {' | '.join(cells)} |"


def heading(library):
    return f"{library.name} {library.version()}"


def score(outcomes):
    passed = sum(one.status == "passed" for one in outcomes)
    if passed == len(outcomes):
        return f"{passed}/{passed}" if outcomes else ""
    return f"**{passed}/{len(outcomes)}**"


def table(outcomes):
    titles = [name[0].upper() + name[1:] for name in COLUMNS]
    yield row("Library", "Language", "Faults", *titles)
    yield "|---|---|" + "--:|" * (1 + len(COLUMNS))
    for library, own in outcomes.items():
        anchor = heading(library).lower().replace(".", "").replace(" ", "-")
        count = f"[{len(library.faults())}](#{anchor})" if library.faults() else "0"
        scores = (score([one for one in own if one.family == name]) for name in COLUMNS)
        yield row(heading(library), library.language, count, *scores)


def entry(library, fault):
    """A fault's row. This runs its test, for the answer that is given."""
    (what, given_input), given, right = fault.paragraphs, shown(fault.answer()), shown(fault.right)
    assert given != right, f"{library.name} no longer has the fault {fault.answer.__name__}"
    link = f'[Test](../{file_of_faults(library.package)} "{fault.answer.__name__}")'
    return row(fault.harm.capitalize(), f"{what} {link}", given_input, right, given)


def section(library):
    header = [row("With", "Fault", "Input", "Right", "Given"), "|---" * 5 + "|"]
    rows = [entry(library, fault) for fault in library.faults()]
    return "\n".join([f"### {heading(library)}", "", *header, *rows])


def page(outcomes):
    harms = [fault.harm for library in outcomes for fault in library.faults()]
    first, second, third = map(harms.count, HARMS)
    return PAGE.format(
        libraries=len(outcomes),
        faults=len(harms),
        table="\n".join(table(outcomes)),
        by_harm=f"{first} show on ordinary data, {second} under particular settings and {third} "
        "only at extreme values",
        sections="\n\n".join(section(library) for library in outcomes if library.faults()),
    )
