"""A replay says how a model's library would train it on a given table.

The audit holds every model to the definitions in `purerf.spec`. A replay supplies what those leave
to the library: each tree's rows, features and gradients, and the library's own ways of growing it.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from purerf.backends.losses import LibraryLoss
from purerf.backends.profile import Profile
from purerf.backends.split_rules import SplitRules, Subsets
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.boosting.sums import Scores
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Bag, Dataset, Number
from purerf.spec.tree import Tree
from purerf.tolerance import fullest_bin

KnownEdges: TypeAlias = Mapping[int, Sequence[Number]]
Unrecorded: TypeAlias = Literal["offsets", "rates", "loss", "class weights", "earlier rounds"]


class Draw(NamedTuple):
    """The rows and the features that one tree was given. None stands for all of them."""

    rows: Bag | None = None
    features: Sequence[int] | None = None


@frozen(eq=False)
class Binning:
    """How a library puts numeric features into bins."""

    max_bin: int
    weights: Sequence[Number]
    """For each row, how much it counts when the bins are filled evenly."""
    edges: KnownEdges = field(factory=dict)
    """For each feature whose bins are known, the thresholds between them."""
    edges_are_exact: bool = False
    """Whether the edges follow from the table's exact values, and so need no test of width."""
    smallest_bin: int = 3
    """How many rows a bin may need before it can end."""
    separates_few_values: bool = True
    """Whether each value gets a bin if there are more bins than values."""
    separates_highest: bool = False
    """Whether the highest value gets a bin of its own."""
    fullest: float = field()
    """The largest fraction of the weight that a bin holds, besides its commonest value and
    `smallest_bin` rows."""
    by_hessians: Literal["never", "once", "each tree"] = "never"
    """Whether the weights are multiplied by the hessians of the first tree, or of each tree."""

    @fullest.default
    def _usual_fullest(self) -> float:
        return fullest_bin(self.max_bin)


@frozen
class Bagging:
    """How the bags that a model lists were meant to be drawn."""

    chances: Sequence[Number]
    """For each row, a number in proportion to its chance of being drawn."""
    replace: bool
    size: int | None = None
    """How many draws make a bag, if that is known."""
    fraction: float | None = field(default=None, kw_only=True)
    """For a round of boosting, the fraction of the rows that it draws, exactly or on average."""
    recorded_chances: Sequence[float] | None = None
    """The chances that the estimator itself remembers, if it does."""
    row_weights: Callable[[Bag], Sequence[Number]] | None = None
    """Given a bag, the weight of one draw of each row, if that is not the row's own weight."""


@frozen(eq=False, repr=False)
class TreeTask:
    """One tree, and what it was to learn."""

    index: int
    tree: Tree
    problem: TrainingProblem
    binning: Binning | None = None
    offset: float = 0.0
    """What each leaf holds besides its step."""
    errors: Sequence[float] = ()
    """For an imported booster, each row's target minus its prediction before this tree."""


@frozen
class Growth:
    """How a library grows a tree, where that differs from the specification."""

    rules: SplitRules | None = None
    subsets: Subsets | None = None
    groups: Sequence[Sequence[int]] = ()
    """If there are any, the features on each path from the root all lie in one of these."""
    features_per_tree: int | None = None
    """How many features each tree drew, if it is not known which. `max_features` is per node."""
    nodes_draw_alone: bool = True
    """Whether each node draws its features independently of the other nodes of its tree."""
    opens_by: Literal["gain", "level"] = "gain"
    """The order in which leaves are split until there are `max_leaf_nodes`."""
    prunes_upward: bool = False
    """Whether the least gain applies after growth, so that a good split keeps those above it."""
    lone_leaf_steps: bool = True
    """Whether a tree with no split still takes a step."""
    keeps_only_labels: bool = False
    """Whether each leaf holds only a vote: its tree's weight, at the position of its class."""


@frozen
class Rounds:
    """How a booster's trees correspond to the rounds that it was asked for."""

    parallel_trees: int = 1
    """How many trees each round grows for each score, all on the same gradients."""
    ends_without_split: bool = False
    """Whether a round in which no tree can be split is left out of the model."""
    discarded: int = 0
    """How many earlier rounds are known to have been left out for that reason."""
    stops_unrecorded: bool = False
    """Whether early stopping, or a discarded round, would have left no trace in the model."""
    is_checked: bool = False
    """Whether the replay itself has followed the library's rule for early stopping."""


@frozen
class Doubt:
    """Something unknown that could explain some findings, which are then not certain."""

    text: str
    """What is unknown, and what the user can supply."""
    codes: Container[str] | None = None
    """The codes of the findings that it could explain. None stands for all."""
    prevents_a_pass: bool = field(default=False, kw_only=True)


@frozen
class OtherTraining:
    """Another way in which a model may have been trained. It is tried if the audit finds faults."""

    text: str
    replay: Callable[[], "Replay"]
    code: str = ""
    """The fault, if it is one. Otherwise the text is a doubt."""


@frozen
class Doubts:
    """What a model does not record. Each is in words that say what the user can supply."""

    unknown: str = ""
    """Why no node can be judged."""
    unconfirmed: str = ""
    """What to do if the leaves' sizes do not confirm the rows that were drawn again."""
    assumed: str = ""
    """The parameters whose defaults were assumed."""
    unrecorded: Mapping[Unrecorded, str] = field(factory=dict)
    """What training may have been given without leaving a trace. Each has its own symptoms."""
    others: Sequence[Doubt] = ()
    other_trainings: Sequence[OtherTraining] = ()


@frozen(eq=False, repr=False)
class Replay:
    """Everything that an audit needs to know besides the definitions."""

    model: Model
    data: Dataset
    """The table as the library saw it, with any class weights applied."""
    profile: Profile
    rows: Bag
    """The rows that training could use."""
    task_maker: Callable[["Replay"], Iterator[TreeTask]]
    draws: Sequence[Draw] = ()
    """One for each tree, and perhaps for the round after the last, unless nothing is drawn."""
    bagging: Bagging | None = None
    subspace_sizes: Sequence[int] = ()
    """How many features a tree may be given, if the model lists those and the number is known."""
    loss: LibraryLoss | None = None
    bases: Sequence[Scores] = ()
    """The base scores that would be right. There are none if the user chose the base."""
    growth: Growth = Growth()
    rounds: Rounds = Rounds()
    doubts: Doubts = field(factory=Doubts)
    contradictions: Sequence[tuple[str, str]] = ()
    """What the model records and the table contradicts, each as a finding's code and reason."""

    def tasks(self) -> Iterator[TreeTask]:
        """What each tree was to learn.

        A booster's tasks may go on for one more round, whose trees are single leaves.
        Auditing those shows whether boosting had nothing left to split.
        """
        return self.task_maker(self)
