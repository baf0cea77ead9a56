"""From thousands of mismatches to a few causes. Each cause is tested before it is named.

There are two kinds of test. One makes a suspected slip in the model, and sees whether the model
then gives the backend's answers. The other makes a row's special values ordinary, and sees whether
the backend then gives the model's answer.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, get_args

from attrs import Factory, define, field

from purerf.check.comparing import causes
from purerf.check.comparing.answers import Backend
from purerf.check.comparing.causes import Cause
from purerf.check.comparing.domain import Domain, Kind, special_kinds
from purerf.check.comparing.locating import locate_ordinary, locate_slip, locate_turn, reaches
from purerf.check.comparing.matching import (
    Judge,
    Trial,
    ask,
    decimal_places,
    in_float32,
    labels_agree,
    sample,
    significant_digits,
)
from purerf.check.comparing.probes import Probe
from purerf.check.comparing.reference import Place, Reference
from purerf.check.comparing.suspects import Suspect, output_slips, threshold_slips
from purerf.spec.data import Row, Value
from purerf.spec.support.arithmetic import float32

Touches: TypeAlias = Callable[[Domain, Value], bool]


class Group(NamedTuple):
    """The mismatches that have one cause."""

    cause: Cause
    trials: Sequence[Trial]
    example: Trial
    place: Place | None = None
    touches: Touches | None = None
    """Which values the cause affects, if it affects only special ones."""


def diagnose(
    reference: Reference,
    backend: Backend,
    domains: Sequence[Domain],
    judge: Judge,
    wrong: Sequence[Trial],
    right: Sequence[Trial],
) -> list[Group]:
    """Put each mismatch in one group. `right` are the rows on which the two sides agreed."""
    diagnosis = _Diagnosis(reference, backend, domains, judge, list(wrong), right)
    steps = [
        diagnosis.try_output_slips,
        diagnosis.try_printing,
        diagnosis.try_labels,
        diagnosis.try_nodes,
        diagnosis.try_threshold_slips,
        diagnosis.try_special_values,
    ]
    for step in steps:
        if diagnosis.wrong:
            step()
    return diagnosis.groups


@define
class _Diagnosis:
    """Each step moves the mismatches that it can explain from `wrong` to `groups`.

    Once a slip is confirmed, the model with that slip becomes the reference, so that one cause
    cannot hide another.
    """

    reference: Reference
    backend: Backend
    domains: Sequence[Domain]
    judge: Judge
    wrong: list[Trial]
    right: Sequence[Trial]
    groups: list[Group] = field(factory=list)
    kinds: Callable[[Row], dict[int, Kind]] = field(
        init=False, default=Factory(lambda self: special_kinds(self.domains), takes_self=True)
    )

    def take(self, chosen: Iterable[object]) -> list[Trial]:
        """Remove and return the mismatches for which an item is true."""
        pairs = list(zip(self.wrong, chosen))
        self.wrong = [trial for trial, taken in pairs if not taken]
        return [trial for trial, taken in pairs if taken]

    def plainest(self, trials: Sequence[Trial]) -> Trial:
        some = [*trials[:50], *sample(trials)]
        return min(some, key=lambda trial: (len(self.kinds(trial.row)), len(repr(trial.row))))

    def add(self, cause: Cause, trials: Sequence[Trial], place: Place | None = None) -> None:
        if trials:
            self.groups.append(Group(cause, trials, self.plainest(trials), place))

    def try_output_slips(self) -> None:
        """A lost link or base score changes every row, so it must explain nearly all mismatches."""
        ordinary = (trial for trial in self.wrong if not self.kinds(trial.row))
        differ = [t for t in sample(list(ordinary), 100) if not self._outputs_agree(t)]
        if differ:
            suspects = output_slips(self.reference, differ)
            if suspect := self._confirmed(suspects, differ, 0.9 * len(differ)):
                self.add(suspect.cause, self._adopt(suspect))

    def try_printing(self) -> None:
        """The backend's answers may all have few digits, and be right as far as they go."""
        places = decimal_places([*self.wrong, *self.right], range(2, 16))
        digits = significant_digits([*self.wrong, *self.right], range(3, 9))

        def is_rounded(trial: Trial) -> bool:
            if trial.answer.output is None or self._outputs_agree(trial):
                return False
            ours, given = trial.expected[-1], trial.answer.output[-1]
            rounded = [round(ours, places)] if places else []
            rounded += [float(f"{ours:.{digits}g}")] if digits else []
            error = max(abs(number - ours) for number in rounded)
            # The backend's own rounding may have tipped the last digit the other way.
            slack = 2 * self.judge.allowed(self.reference, trial.row)
            return error > 0 and abs(given - ours) <= error + slack

        if places or digits:
            self.add(causes.ROUNDED_ANSWER, self.take(map(is_rounded, self.wrong)))

    def try_labels(self) -> None:
        """The label may differ although the probabilities do not."""
        self.add(causes.TIED_LABEL, self.take(map(self._is_tied, self.wrong)))
        only_labels = (t.answer.output and self._only_label_differs(t) for t in self.wrong)
        self.add(causes.WRONG_LABEL, self.take(only_labels))

    def _only_label_differs(self, trial: Trial) -> bool:
        return not labels_agree(self.reference, trial) and self._outputs_agree(trial)

    def _is_tied(self, trial: Trial) -> bool:
        labels = self.reference.schema.labels
        if trial.answer.label not in labels or not self._only_label_differs(trial):
            return False
        margin = max(trial.expected) - trial.expected[labels.index(trial.answer.label)]
        return margin <= 2 * Judge().allowed(self.reference, trial.row)

    def try_nodes(self) -> None:
        """A mismatch on an ordinary row accounts for all others that pass the same node."""
        ordinary = [trial for trial in self.wrong if not self.kinds(trial.row)]
        if ordinary:
            cause, place = locate_ordinary(self.reference, self.judge, ordinary, self.right)
            taken = self.take(map(reaches(self.reference, place or Place(0, 0)), self.wrong))
            self.groups.append(Group(cause, taken, self.plainest(ordinary), place))

    def try_threshold_slips(self) -> None:
        near_zero = self.take("near-zero" in self.kinds(t.row).values() for t in self.wrong)
        beside = [trial for trial in sample(self.wrong) if self._is_beside(trial.row)]
        original = self.reference
        if beside and (suspect := self._confirmed(threshold_slips(original), beside, 1)):
            trials = self._adopt(suspect)
            example, touches = self.plainest(trials), partial(_is_moved, suspect)
            place = locate_slip(original, suspect.reference, example.row)
            self.groups.append(Group(suspect.cause, trials, example, place, touches))
        self.wrong += near_zero

    def _is_beside(self, row: Row) -> bool:
        return any(
            kind in ("threshold", "zero")
            and self.domains[feature].is_near_a_threshold(row[feature])
            for feature, kind in self.kinds(row).items()
        )

    def _confirmed(
        self, suspects: Iterable[Suspect], trials: Sequence[Trial], least: float
    ) -> Suspect | None:
        """The slip that explains the most mismatches, of those that no agreeing row refutes."""
        best, rows = None, [trial.row for trial in trials]
        for suspect in suspects:
            reproduces = partial(self.judge.reproduces, suspect.reference)
            count = sum(map(reproduces, trials, suspect.reference.outputs(rows)))
            if count >= least and not self._refuted(suspect.reference):
                best, least = suspect, count + 1
                if count == len(trials):
                    break
        return best

    def _refuted(self, slipped: Reference) -> bool:
        trials = sample(self.right)
        return any(
            output != trial.expected
            and not self._agrees(slipped, trial._replace(probe=Probe(trial.row), expected=output))
            for trial, output in zip(trials, slipped.outputs([trial.row for trial in trials]))
        )

    def _adopt(self, suspect: Suspect) -> list[Trial]:
        """Make a slip part of the reference, and take the mismatches that this removes."""
        self.reference = slipped = suspect.reference
        outputs = slipped.outputs([trial.row for trial in self.wrong])
        explained = list(map(partial(self.judge.reproduces, slipped), self.wrong, outputs))
        self.wrong = [trial._replace(expected=new) for trial, new in zip(self.wrong, outputs)]
        return self.take(explained)

    def try_special_values(self) -> None:
        """Make one kind of value ordinary at a time, and last of all every kind at once."""
        if self.domains[0].source.float32_inputs:
            self._add_special("threshold", self._cured(self._cast), causes.NO_CAST)
        kinds: tuple[Kind, ...] = get_args(Kind)
        cured = {kind: self._cured(partial(self._without, kind)) for kind in kinds}
        for trial in self._cured(partial(self._without, None)):
            cured[max(self.kinds(trial.row).values(), key=_BLAME.index)].append(trial)
        for kind, trials in cured.items():
            self._add_special(kind, trials)
        self.add(causes.UNEXPLAINED, self.take(True for _ in self.wrong))

    def _cast(self, row: Row) -> Row:
        """Only a row that is beside a threshold can be changed by a cast."""
        beside = {at for at, kind in self.kinds(row).items() if kind == "threshold"}
        return tuple(float32(value) if at in beside else value for at, value in enumerate(row))

    def _without(self, unwanted: Kind | None, row: Row) -> Row:
        """A row with its special values of one kind, or of all kinds, made ordinary."""
        values = list(row)
        for feature, kind in self.kinds(row).items():
            domain = self.domains[feature]
            if kind == "threshold" and unwanted in (kind, None):
                instead = row[feature] if unwanted else domain.usual
                values[feature] = domain.ordinary_beside(row[feature]) or instead
            elif unwanted in (kind, None):
                values[feature] = domain.usual
        return tuple(values)

    def _cured(self, change: Callable[[Row], Row]) -> list[Trial]:
        """Take the mismatches that go away when their rows are changed."""
        changed = {t.row: new for t in self.wrong if (new := change(t.row)) != t.row}
        if self.domains[0].float32_only:
            changed = {row: in_float32(new) for row, new in changed.items()}
        controls = map(Probe, dict.fromkeys(changed.values()))
        answered = ask(self.reference, self.backend, self.domains, controls).trials
        agreed = {trial.row for trial in answered if self._agrees(self.reference, trial)}
        return self.take(changed.get(trial.row) in agreed for trial in self.wrong)

    def _add_special(self, kind: Kind, trials: Sequence[Trial], known: Cause | None = None) -> None:
        if not trials:
            return
        example = self.plainest(trials)
        features = [at for at, found in self.kinds(example.row).items() if found == kind]
        place = locate_turn(self.reference, self.judge, example, features)
        words = causes.SENT_THE_OTHER_WAY.get(kind) if place else None
        words = words or causes.HANDLED_DIFFERENTLY[kind]
        cause = known or Cause(kind, words.format(zero_within=self.domains[0].source.zero_within))
        touches = _is_uncast if known else partial(_is_of_kind, kind)
        self.groups.append(Group(cause, trials, example, place, touches))

    def _outputs_agree(self, trial: Trial) -> bool:
        return self.judge.outputs_agree(self.reference, trial)

    def _agrees(self, reference: Reference, trial: Trial) -> bool:
        """A label is looked at only if it is all that there is, since it has causes of its own."""
        if trial.answer.output is None:
            return labels_agree(reference, trial)
        return self.judge.outputs_agree(reference, trial)


# A row that has several causes is counted with the last of these that it has.
_BLAME = ["zero", *(kind for kind in get_args(Kind) if kind != "zero")]


def _is_moved(suspect: Suspect, domain: Domain, value: Value) -> bool:
    if value is None or not domain.is_numeric:
        return False
    thresholds = domain.thresholds
    return bisect_left(thresholds, value) != bisect_left(thresholds, value, key=suspect.moved)


def _is_of_kind(kind: Kind, domain: Domain, value: Value) -> bool:
    return domain.kind_of(value) == kind


def _is_uncast(domain: Domain, value: Value) -> bool:
    return domain.kind_of(value) == "threshold" and float32(value) != value
