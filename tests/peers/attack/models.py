"""Sound and damaged models, for the audit."""

import warnings

import lightgbm
import numpy as np
import xgboost
from attrs import evolve

import purerf as rf
from purerf import backends, check
from tests.peers.attack import oracle, tables
from tests.peers.attack.learners import learner, outputs
from tests.peers.attack.oracle import Case
from tests.peers.attack.program import PROFILE, RIGS, Program, program
from tests.peers.attack.saved_form import damaged_form
from tests.peers.attack.tables import CATEGORICAL, one_of

TWINS = 10

# What a library finds in its table. Its other settings are what it was asked for.
OF_THE_TABLE = "unusable", "row_count"


def _drawn(seed):
    random = np.random.default_rng(seed)
    table = tables.table(random)
    is_handed_over = not table.classes and random.random() < 0.15
    chosen = program(random) if is_handed_over else learner(random, table)
    return random, table, chosen, one_of(random, "live", "live", "file", "saved")


def _loaded(fitted, form):
    """The model as a user might have it: live, in its library's file, or saved by purerf."""
    if form == "file" and isinstance(fitted, xgboost.XGBModel):
        stated = fitted.get_params()
        return backends.load(fitted.get_booster().save_raw(), **stated, defaults=True)
    if form == "file" and isinstance(fitted, lightgbm.LGBMModel):
        return backends.load(fitted.booster_.model_to_string())
    model = backends.load(fitted)
    return rf.loads(rf.dumps(model)) if form == "saved" else model


def _held_to(sound, model):
    """The model, claiming that it was trained as the sound one was."""
    rounds = sound.training.n_estimators or sound.rounds
    model = evolve(model, training=evolve(sound.training, n_estimators=rounds))
    if model.source is None or sound.source is None:
        return model
    asked = [one for one in sound.source.settings if one[0] not in OF_THE_TABLE]
    found = [one for one in model.source.settings if one[0] in OF_THE_TABLE]
    return evolve(model, source=evolve(model.source, settings=tuple(sorted(asked + found))))


def _status(model, data, **stated):
    if isinstance(model, rf.Model) and model.source and model.source.library == "unknown":
        stated["profile"] = PROFILE
    try:
        return check.audit(model, data, **stated).status
    except rf.InputError:
        return "refused"


def _other_parameters(random, table, chosen):
    choices = chosen.choices(table)
    names = random.permutation(sorted(choices))[: one_of(random, 1, 1, 2)]
    changes = {str(name): one_of(random, *choices[name]) for name in names}
    return f"trained with {changes}", chosen.changed(**changes), table


def _fewer_rounds(random, table, chosen):
    if "n_estimators" not in chosen.parameters:
        return _other_parameters(random, table, chosen)
    rounds = int(random.integers(1, chosen.parameters["n_estimators"]))
    return f"cut to {rounds} rounds", chosen.changed(n_estimators=rounds), table


def _rigged(random, table, chosen):
    if not isinstance(chosen, Program):
        return _other_table(random, table, chosen)
    rig = one_of(random, *RIGS)
    return f"rigged: {rig}", chosen.changed(rig=rig), table


def _other_table(random, table, chosen):
    rows, targets, weights = table.rows.copy(), table.targets.copy(), table.weights
    at, some = int(random.integers(5)), random.random(len(rows)) < one_of(random, 0.02, 0.2)
    damage = one_of(random, "blanked", "shuffled", "rounded", "targets", "weights", "rows")
    if damage == "blanked":
        rows[:, at] = 0
    elif damage == "shuffled":
        rows[:, at] = random.permutation(rows[:, at])
    elif damage == "rounded" and at != CATEGORICAL:
        step = np.nanstd(rows[:, at]) * one_of(random, 0.1, 1)
        rows[:, at] = np.round(rows[:, at] / step) * step
    elif damage == "weights":
        weights = random.uniform(0.2, 3, len(rows)) if weights is None else None
    elif damage == "rows":
        rows, targets = rows[~some], targets[~some]
        weights = None if weights is None else weights[~some]
    else:
        targets[some] = random.permutation(targets)[some]
    other = evolve(table, rows=rows, targets=targets, weights=weights)
    return f"trained on a table with damage {damage!r}, column {at}", chosen, other


def _twins(random, table, chosen):
    """The outputs of equally right models: with other seeds, and on mirrored features."""
    for _ in range(TWINS):
        mirrored = evolve(table, rows=table.rows * [*random.choice([-1, 1], CATEGORICAL), 1])
        twin = chosen.changed(random_state=int(random.integers(10_000)))
        yield outputs(twin.fit(mirrored), mirrored)


def _is_material(table, sound, damaged, twins):
    """Retraining moves any model a little, so damage must do twice as much as that does."""
    loss = oracle.loss(table, sound)
    rise = oracle.loss(table, damaged) - loss
    moves = oracle.moves(sound, damaged)
    is_rounding = rise < 1e-12 * oracle.typical_spread(sound)  # Both fit every row exactly.
    is_worse = rise > oracle.FRACTION * loss > 0 and not is_rounding
    for twin in twins if moves or is_worse else ():
        moves &= oracle.distance(sound, damaged) > 2 * oracle.distance(sound, twin)
        is_worse &= rise > oracle.FRACTION * loss + 2 * abs(oracle.loss(table, twin) - loss)
        if not (moves or is_worse):
            break
    return moves or is_worse


def damaged(seed):
    random, table, chosen, form = _drawn(seed)
    fitted = chosen.fit(table)
    sound, start = _loaded(fitted, form), f"{chosen} on {table.kind}, {form}"
    if random.random() < 0.4:
        return _with_a_damaged_form(random, table, sound, start)
    damage = one_of(
        random, _other_parameters, _other_parameters, _other_table, _fewer_rounds, _rigged
    )
    words, other, other_table = damage(random, table, chosen)
    refitted = other.fit(other_table)
    twins = _twins(random, table, chosen)
    is_material = _is_material(table, outputs(fitted, table), outputs(refitted, table), twins)
    if not is_material:
        return Case(f"{start}: {words}", "not judged")
    model = _held_to(sound, _loaded(refitted, form))
    return Case(f"{start}: {words}", _status(model, table.data), is_material)


def _with_a_damaged_form(random, table, sound, start):
    """Most changes are refused or move nothing, so several are tried."""
    before = outputs(sound, table)
    for _ in range(20):
        field, document = damaged_form(random, sound)
        try:
            model = backends.load(document)
            after = outputs(model, table)
        except rf.InputError:
            continue
        if after.shape == before.shape and _is_material(table, before, after, []):
            stated = {"n_estimators": sound.rounds}
            stated["voting"] = getattr(sound.combination, "voting", None)
            return Case(f"{start}: changed {field}", _status(model, table.data, **stated), True)
    return Case(f"{start}: no change was material", "not judged")


def _unrecorded(random, table, chosen):
    """A sound model with a setting that its library does not record."""
    rows, targets, size = table.rows, table.targets, len(table.rows)
    margins = random.normal(size=(size, table.classes) if table.classes > 2 else size)
    if chosen.name == "lightgbm":
        earlier = chosen.changed(num_leaves=3, learning_rate=0.2).fit(table)
        schedule = lightgbm.reset_parameter(learning_rate=lambda number: 0.3 / (1 + number))
        settings = {"init_score": margins, "init_model": earlier, "callbacks": [schedule]}
        name = one_of(random, *settings)
        return name, chosen.fit(table, **{name: settings[name]})
    earlier = chosen.changed(max_depth=1, learning_rate=0.2).fit(table).get_booster()
    schedule = xgboost.callback.LearningRateScheduler(lambda number: 0.3 / (1 + number))
    name = one_of(random, "base_margin", "xgb_model", "callbacks", "seed_per_iteration", "features")
    if name in ("base_margin", "xgb_model"):
        return name, chosen.fit(table, **{name: margins if name == "base_margin" else earlier})
    if name != "features":
        return name, chosen.changed(**{name: [schedule] if name == "callbacks" else True}).fit(
            table
        )
    sampled = chosen.changed(colsample_bytree=0.6).fit(table)
    kinds = {"feature_types": [*"qqqqc"], "enable_categorical": True} if table.has_gaps else {}
    matrix = xgboost.DMatrix(
        rows, targets, weight=table.weights, feature_weights=[9, 1, 1, 1, 3], **kinds
    )
    with warnings.catch_warnings(action="ignore"):
        parameters = sampled.get_xgb_params() | {
            "num_class": table.classes if table.classes > 2 else 0
        }
        return "feature_weights", xgboost.train(parameters, matrix, 8)


def sound(seed):
    random, table, chosen, form = _drawn(seed)
    start = f"{chosen} on {table.kind}"
    if chosen.name in ("xgboost", "lightgbm") and random.random() < 0.25:
        setting, fitted = _unrecorded(random, table, chosen)
        return Case(f"{start}, with {setting}", _status(fitted, table.data), is_ordinary=False)
    status = _status(_loaded(chosen.fit(table), form), table.data)
    if status == "failed" and _is_harmed_by_an_offset(table, chosen):
        status = "confirmed"
    return Case(f"{start}, {form}", status)


def _is_harmed_by_an_offset(table, chosen):
    """Whether the library itself fits materially better once the targets are centred."""
    if table.kind != "far from zero":
        return False
    centred = evolve(table, targets=table.targets - np.median(table.targets))
    far, near = (oracle.loss(one, outputs(chosen.fit(one), one)) for one in (table, centred))
    return far > (1 + oracle.FRACTION) * near + 1e-6
