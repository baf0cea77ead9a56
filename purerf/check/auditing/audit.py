"""The audit: walk each tree over its training rows, and gather the verdicts."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from purerf.analysis.scores import rounded
from purerf.api.workers import Progress
from purerf.backends.loading import load, profile_for
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe
from purerf.check.auditing import setting
from purerf.check.auditing.accounts import MOST_FINDINGS, Account, Judged, Path, account_of
from purerf.check.auditing.judge import Judge, Ruling
from purerf.check.auditing.ledgers import Node
from purerf.check.auditing.lessons import Lesson
from purerf.check.auditing.report import MATERIAL, AuditReport, Finding
from purerf.check.auditing.rivals import Rivals
from purerf.spec.data import Dataset
from purerf.spec.tree import Branch, Tree, leaves


def audit(
    model: Any,
    data: Dataset,
    *,
    profile: Profile | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> AuditReport:
    """Was this model trained right on this data?

    `model` is anything that `backends.load` reads, and `parameters` are as it takes them.
    `profile` replaces the conventions of the model's library. `progress` counts the trees.

    >>> data = rf.classification([[0], [1], [2], [3]], "aabb")
    >>> audit(rf.fit_tree(data), data)
    OK.
    1 tree and 3 nodes, by the conventions of textbook: 3 optimal.
    """
    model = load(model, **parameters)
    profile, recipe = profile or profile_for(model), setting.recipe_of(model)
    data, accounts = setting.aligned(model, data), []
    for index, lesson in enumerate(setting.lessons(model, data, recipe, profile)):
        judge = _judge(lesson, recipe, profile)
        accounts.append(account_of(judge, list(_walk(judge)), data.schema, index))
        if progress:
            progress(1)

    impurity = sum(account.impurity for account in accounts[: setting.first_trees(model, recipe)])
    lost = _share([account.lost for account in accounts], impurity, recipe)
    sizes = [fits for account in accounts for fits in account.sizes_fit]
    unchecked = [
        *setting.unchecked(model, recipe, profile),
        *(u for a in accounts for u in a.unchecked),
    ]
    findings, deviations = _sorted_out(accounts, material=lost > MATERIAL)
    return AuditReport(
        profile=profile.name,
        verdicts=tuple(account.verdicts for account in accounts),
        findings=findings,
        deviations=deviations,
        lost=lost,
        lost_to_bins=_share([account.lost_to_bins for account in accounts], impurity, recipe),
        same_data=2 * sum(sizes) >= len(sizes) if sizes else None,
        unchecked=tuple(dict.fromkeys(unchecked)),
        notes=tuple(setting.notes(model, recipe, profile)),
    )


def _judge(lesson: Lesson, recipe: Recipe, profile: Profile) -> Judge:
    ledger, features = lesson.ledger, lesson.features
    least_gain = Fraction(recipe.gamma) + Fraction(recipe.min_impurity_decrease) * ledger.weight(
        ledger.root
    )
    unsure = ""
    if recipe.ccp_alpha:
        unsure = "leaves that pruning may have made"
    elif len(leaves(lesson.tree)) == recipe.max_leaf_nodes:
        unsure = "which leaves a tree left unsplit when it reached its limit of leaves"
    elif recipe.splitter == "random" and (least_gain or recipe.min_samples_leaf > 1):
        unsure = "leaves whose random thresholds may have broken a limit"
    drawn = min(recipe.max_features or len(features), len(features))
    return Judge(lesson, recipe, profile, Rivals(features, drawn, profile, least_gain), unsure)


def _walk(judge: Judge) -> Iterator[Judged]:
    """In preorder."""
    ledger, most_leaves, leaves_seen = judge.lesson.ledger, judge.recipe.max_leaf_nodes, 0
    pending: list[tuple[Tree, Node, int, Path]] = [(judge.lesson.tree, ledger.root, 0, None)]
    while pending:
        subtree, node, depth, path = pending.pop()
        if isinstance(subtree, Branch):
            question, left, right = split = subtree.question, *ledger.divide(node, subtree.question)
            yield Judged(judge.branch(subtree, node, split, depth), subtree, node, split, path)
            pending.append((subtree.right, right, depth + 1, (question, False, path)))
            pending.append((subtree.left, left, depth + 1, (question, True, path)))
        elif most_leaves and (leaves_seen := leaves_seen + 1) > most_leaves:
            ruling = Ruling("wrong", f"the tree may have only {most_leaves} leaves")
            yield Judged(ruling, subtree, node, None, path)
        else:
            yield Judged(judge.leaf(subtree, node, depth), subtree, node, None, path)


def _share(losses: list[Fraction], impurity: Fraction | int, recipe: Recipe) -> float:
    """Over a forest. In boosting each round loses the same gain anew, so only the worst counts."""
    lost = sum(losses) if recipe.method == "cart" else max(losses)
    return rounded(lost / impurity) if impurity else 0.0


def _sorted_out(
    accounts: list[Account], material: bool
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """The faults, and the deviations that are none, each with the costliest first."""
    notes = sorted(
        (note for account in accounts for note in account.notes), key=lambda note: -note.loss
    )
    any_wrong = any(note.finding.verdict == "wrong" for note in notes)
    faults: list[Finding] = []
    deviations: list[Finding] = []
    for loss, binned, finding in notes:
        is_fault = finding.verdict == "wrong" if any_wrong else material and loss and not binned
        (faults if is_fault else deviations).append(finding)
    return tuple(faults[:MOST_FINDINGS]), tuple(deviations[:MOST_FINDINGS])
