"""The laws of gradient boosting."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from hypothesis import strategies as st

from purerf.backends.adapter import Supports
from purerf.check.kit import brute_force as brute
from purerf.check.kit import tables, tree_laws
from purerf.check.kit.expectations import expect_a_clean_audit, expect_one_of
from purerf.check.kit.law import Case, Drawn, Law, Parameters, law_of, only
from purerf.check.kit.right_trees import by_example, cart_rules, partitions
from purerf.check.kit.subject import Subject
from purerf.spec.data import Dataset

Scores = Sequence[Fraction]


def boosted(
    scores: Scores, parameters: Parameters, steps_from: Callable[[Scores], Iterator[Scores]]
) -> set[tuple[Fraction, ...]]:
    """The scores of every right model. `steps_from` gives every right tree's leaf for each row."""
    found, rate = {tuple(scores)}, Fraction(parameters["learning_rate"])
    for _ in range(parameters["n_estimators"]):
        found = {
            tuple(score + rate * step for score, step in zip(before, steps))
            for before in found
            for steps in steps_from(before)
        }
    return found


def rounds_fit_the_residuals(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Boosting starts at the mean, and each round adds part of a greedy tree on the residuals."""
    fitted, examples = subject.fit(data, **parameters), brute.examples_of(data)
    growth = parameters | {"criterion": "squared_error"}

    def steps_from(scores: Scores) -> Iterator[Scores]:
        residuals = [
            one._replace(target=Fraction(one.target) - score)
            for one, score in zip(examples, scores)
        ]
        rules = cart_rules(residuals, growth, tree_laws.needs_gain(fitted))
        for leaves in partitions(residuals, growth, rules):
            yield by_example(residuals, leaves, brute.mean)

    models = boosted([brute.mean(examples)] * len(examples), parameters, steps_from)
    options = [[[float(score)] for score in scores] for scores in sorted(models)]
    expect_one_of(fitted, options, tree_laws.training_answers(fitted))
    expect_a_clean_audit(fitted)


ROUNDS: tables.Given = {
    "n_estimators": st.integers(1, 2),
    "learning_rate": st.sampled_from([0.25, 0.5, 1.0]),
    "max_depth": st.integers(1, 2),
}


def _boosting(cases: Callable[..., tables.Cases] = tables.small, **options: object) -> tables.Cases:
    def strategy(supports: Supports) -> st.SearchStrategy[Case]:
        drawn = cases(tasks=["regression"], given=ROUNDS, **options)(supports)
        return drawn.map(lambda case: Case(case.data, only(list(ROUNDS), case.parameters)))

    return strategy


LAWS = [
    law_of(rounds_fit_the_residuals, Drawn(_boosting()), "boosting"),
    *(
        Law(
            f"boosting_with_{difficulty}",
            f"Each round of boosting treats {difficulty.replace('_', ' ')} as a single tree does.",
            rounds_fit_the_residuals,
            Drawn(_boosting(having=difficulty, sizes=(4, 8))),
            "boosting",
        )
        for difficulty in tables.DIFFICULTIES
    ),
    Law(
        "predictions_follow_the_rounds",
        "A backend's predictions are its boosted model's, at every threshold.",
        tree_laws.predictions_follow_the_model,
        Drawn(_boosting(tables.mixed), 0.3),
        "boosting",
    ),
]
