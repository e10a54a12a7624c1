"""Tables whose true units are in the column `unit`, which the product never sees."""

import hashlib
import uuid

import numpy as np
import pandas as pd

TOGETHER, APART = {}, {}  # by name: tables with units of several rows, and of independent rows


def draw(rng, n, width=6, strength=1.0, offset=0.0, classes=2):
    X = rng.normal(size=(n, width))
    score = strength * (X[:, 0] - 0.6 * X[:, 1]) + offset + rng.logistic(size=n)
    cuts = [0] if classes == 2 else np.linspace(-2, 2, classes - 1)
    table = pd.DataFrame(X.round(3)).add_prefix("m")
    return table.assign(y=np.digitize(score, cuts), unit=np.arange(n))


def measures(table):
    return [name for name in table if name[0] == "m" and name[1:].isdigit()]


def coarse(table, levels):
    cuts = np.linspace(-1, 1, levels + 1)[1:-1]
    return table.assign(**{name: np.digitize(table[name], cuts) for name in measures(table)})


def worded(table, levels):
    table = coarse(table, levels)
    return table.assign(**{m: np.array(list("pqrstuvw"))[table[m]] for m in measures(table)})


def repeated(table, times):
    return table.loc[table.index.repeat(times)].reset_index(drop=True)


def mixed(rng, table):
    return table.iloc[rng.permutation(len(table))].reset_index(drop=True)


def scattered(rng, subjects=90, times=8, scatter=0.2, **options):
    table = repeated(draw(rng, subjects, **options), times)
    names = measures(table)
    table[names] = (table[names] + rng.normal(0, scatter, (len(table), len(names)))).round(3)
    return table


def with_blanks(rng, table, share, names=None):
    names = names or measures(table)
    return table.assign(**{m: table[m].mask(rng.random(len(table)) < share) for m in names})


def days(numbers):
    return np.datetime64("2021-03-01") + np.asarray(numbers).astype(int)


def together(family):
    TOGETHER[family.__name__] = family
    return family


def apart(family):
    APART[family.__name__] = family
    return family


def keyed(name, spell, **options):
    def family(rng):
        table = scattered(rng, **options)
        visit = table.groupby("unit").cumcount() + 1
        shuffled = rng.permutation(table.unit.max() + 1)[table.unit]
        return mixed(rng, table.assign(**{name: list(map(spell, shuffled, visit))}))

    return family


def digest(number):
    return hashlib.md5(str(number).encode()).hexdigest()


TOGETHER |= {
    "integer_key": keyed("k", lambda unit, _: unit + 100),
    "sparse_integer_key": keyed("k", lambda unit, _: int(digest(unit)[:6], 16)),
    "float_key": keyed("k", lambda unit, _: int(digest(unit)[:6], 16) / 1000),
    "uuid_key": keyed("ref", lambda unit, _: str(uuid.UUID(digest(unit)))),
    "key_named_like_a_category": keyed("item", lambda unit, _: f"it{unit}"),
    "suffixed_key": keyed("file", lambda unit, visit: f"scan_{unit:03}_take{visit}.png"),
    "prefixed_key": keyed("file", lambda unit, visit: f"V{visit}-P{unit:04}"),
    "suffixed_hash": keyed("file", lambda unit, visit: f"{digest(unit)[:10]}-{visit}"),
    "key_within_a_number": keyed("k", lambda unit, visit: unit * 100 + visit),
    "many_pairs": keyed("k", lambda unit, _: unit, subjects=600, times=2),
    "few_large_subjects": keyed("k", lambda unit, _: unit, subjects=12, times=70),
    "widely_scattered": keyed("k", lambda unit, _: unit, scatter=1.0),
    "label_alone_tells": keyed("k", lambda unit, _: f"n{unit}", scatter=20),
    "two_features": keyed("k", lambda unit, _: unit, width=2),
    "many_features": keyed("k", lambda unit, _: unit, width=90),
    "five_classes": keyed("k", lambda unit, _: unit, classes=5),
    "rare_class": keyed("k", lambda unit, _: unit, subjects=300, times=4, offset=-3.5),
}


@together
def unequal_subjects(rng):
    table = scattered(rng, 120, np.minimum(rng.zipf(1.6, 120), 150))
    return mixed(rng, table.assign(k=table.unit))


@together
def few_return(rng):
    table = scattered(rng, 600, 1 + 2 * (rng.random(600) < 0.1))
    return mixed(rng, table.assign(k=table.unit))


@together
def subjects_in_words(rng):
    table = worded(scattered(rng, width=10, scatter=0.4), 4)
    return mixed(rng, table.assign(k=table.unit))


@together
def subjects_on_a_small_lattice(rng):
    table = worded(scattered(rng, width=5, scatter=0.3), 3)
    return mixed(rng, table.assign(k=table.unit))


@together
def subjects_with_few_fixed_traits(rng):
    table = coarse(scattered(rng, width=4, scatter=0), 2)
    return mixed(rng, table.assign(k=[f"s{each}" for each in table.unit]))


@together
def copies_with_whole_numbers_and_a_category(rng):
    table = draw(rng, 150).assign(age=rng.integers(18, 90, 150), shop=rng.integers(40, size=150))
    table = table.assign(score=rng.integers(200, size=150))
    return mixed(rng, repeated(table, rng.integers(1, 9, 150)))


@together
def subjects_with_blanks(rng):
    table = with_blanks(rng, scattered(rng), 0.2)
    return mixed(rng, table.assign(k=table.unit))


@together
def fixed_traits_and_varying_labels(rng):
    table = repeated(draw(rng, 80, width=3).assign(risk=rng.normal(0, 2, 80)), 10)
    y = table.pop("risk") + rng.logistic(size=800) > 0
    fresh = {f"m{j}": rng.normal(size=800).round(3) for j in range(3, 12)}
    return mixed(rng, table.assign(k=table.unit * 37 % 1009, y=y * 1, **fresh))


@together
def name_alone_tells(rng):
    unit = rng.integers(50, size=900)
    return draw(rng, 900).assign(unit=unit, patient_id=unit)


@together
def nested(rng):
    table = scattered(rng, 60, 12)
    return mixed(rng, table.assign(session=np.arange(720) // 4, farm=table.unit))


@together
def patients_nested_in_homes(rng):
    table = scattered(rng, 70, 9)
    return mixed(rng, table.assign(patient_id=np.arange(630) // 3, home=table.unit))


@together
def subjects_appended_twice(rng):
    table = TOGETHER["integer_key"](rng)
    return pd.concat([table, table], ignore_index=True)


@together
def subjects_and_a_category(rng):
    table = TOGETHER["integer_key"](rng)
    return table.assign(product_id=rng.integers(30, size=len(table)))


@together
def tripled(rng):
    return mixed(rng, repeated(draw(rng, 200), 3))


@together
def joined_to_many(rng):
    return mixed(rng, repeated(draw(rng, 200), rng.geometric(0.3, 200)))


@together
def copies_with_their_own_stamps(rng):
    table = joined_to_many(rng)
    stamps = days(rng.integers(900, size=len(table)))
    return table.assign(seen=stamps, ticket=rng.choice(10**8, len(table), replace=False))


@together
def copies_with_joined_columns(rng):
    table = joined_to_many(rng)
    size = len(table)
    return table.assign(paid=rng.gamma(2, 30, size).round(2), way=rng.choice(list("abc"), size))


@together
def copies_with_their_own_labels(rng):
    table = joined_to_many(rng)
    return table.assign(y=table.y ^ (rng.random(len(table)) < 0.25))


@together
def a_few_copies(rng):
    return mixed(rng, repeated(draw(rng, 800), 1 + (rng.random(800) < 0.03)))


@together
def copies_in_words(rng):
    return mixed(rng, repeated(worded(draw(rng, 250, width=10), 4), rng.integers(1, 6, 250)))


@together
def copies_with_blanks(rng):
    return mixed(rng, repeated(with_blanks(rng, draw(rng, 200), 0.2), rng.integers(1, 6, 200)))


@together
def coarse_appended_twice(rng):
    table = coarse(draw(rng, 700, width=4), 3)
    return pd.concat([table, table], ignore_index=True)


@together
def coarse_from_two_files(rng):
    table = coarse(draw(rng, 700, width=5), 3)
    return pd.concat([table.assign(file="old"), table.assign(file="new")], ignore_index=True)


@together
def copies_of_two_features(rng):
    return mixed(rng, repeated(draw(rng, 150, width=2), rng.integers(1, 7, 150)))


@together
def rare_class_in_words_oversampled(rng):
    table = worded(draw(rng, 900, width=8, offset=-2), 3)
    return mixed(rng, repeated(table, 1 + table.y * rng.poisson(4, 900)))


@together
def small_with_copies(rng):
    return mixed(rng, repeated(draw(rng, 25), rng.integers(1, 4, 25)))


@together
def rare_class_oversampled(rng):
    table = draw(rng, 600, offset=-3.5)
    return mixed(rng, repeated(table, 1 + table.y * rng.poisson(20, 600)))


@together
def copies_among_zeros(rng):
    table = zeros(rng)
    return mixed(rng, repeated(table, np.where(table.m0 == 0, 1, rng.integers(1, 4, len(table)))))


@together
def runs(rng):
    return scattered(rng)


@together
def short_unequal_runs(rng):
    return scattered(rng, 300, rng.integers(1, 5, 300))


@together
def long_runs(rng):
    return scattered(rng, 25, 60)


@together
def a_dozen_runs(rng):
    return scattered(rng, 12, 80, scatter=0.15, width=8)


@together
def runs_among_noise(rng):
    return scattered(rng).assign(**{f"z{j}": rng.normal(size=720).round(3) for j in range(12)})


@together
def loose_runs(rng):
    return scattered(rng, scatter=0.5, width=10)


@together
def runs_sorted_by_label(rng):
    return scattered(rng).sort_values("y", kind="stable")


@together
def runs_with_an_age(rng):
    table = scattered(rng)
    return table.assign(age=rng.integers(20, 90, 90)[table.unit])


@together
def runs_in_whole_numbers(rng):
    table = scattered(rng, scatter=0.1)
    return table.assign(**{name: (table[name] * 30).round() for name in measures(table)})


@together
def subjects_with_an_income(rng):
    table = TOGETHER["integer_key"](rng)
    return table.assign(income=rng.integers(10_000, 90_000, 90)[table.unit])


@together
def runs_in_words(rng):
    return worded(scattered(rng, width=12, scatter=0.3), 4)


@together
def runs_in_time(rng):
    table = scattered(rng, scatter=0.4, width=8)
    return mixed(rng, table.assign(at=days(np.arange(len(table)))))


@together
def clumps(rng):
    return mixed(rng, scattered(rng, width=8, scatter=0.15))


@together
def clumps_in_words(rng):
    return mixed(rng, worded(scattered(rng, width=24, scatter=0.1), 4))


@together
def clumps_among_noise(rng):
    noise = {f"z{j}": rng.normal(size=720).round(3) for j in range(3)}
    return clumps(rng).assign(**noise)


@together
def few_return_at_once(rng):
    return scattered(rng, 600, 1 + 2 * (rng.random(600) < 0.12), scatter=0.3)


@together
def clumps_of_two(rng):
    return mixed(rng, scattered(rng, 400, 2, width=8, scatter=0.05))


@apart
def plain(rng):
    return draw(rng, 600)


@apart
def very_rare_class(rng):
    return draw(rng, 30_000, width=3, offset=-7.5)


@apart
def tiny(rng):
    return draw(rng, 24, width=2)


@apart
def one_feature(rng):
    return draw(rng, 800).round(2)[["m0", "y", "unit"]]


@apart
def zeros(rng, n=900):
    table = draw(rng, n)
    empty = rng.random(n) < 0.3
    table.loc[empty, measures(table)] = 0
    table.loc[empty, "y"] = (rng.random(empty.sum()) < 0.3) * 1
    return table


@apart
def default_rows(rng):
    table = draw(rng, 900)
    table.loc[rng.random(900) < 0.2, measures(table)] = [1, 5, 0, -1, 2, 9]
    table.loc[rng.random(900) < 0.1, measures(table)] = np.nan
    return table


@apart
def sparse_counts(rng):
    table = draw(rng, 1500, width=15)
    names = measures(table)
    table[names] = np.floor(np.exp(table[names] + rng.normal(-2, 1, (1500, 1))))
    return table


@apart
def few_levels(rng):
    return coarse(draw(rng, 1500, width=4), 3)


@apart
def half_full_lattice(rng):
    return worded(draw(rng, 800, width=7), 3)


@apart
def one_hot(rng):
    return pd.get_dummies(worded(draw(rng, 1000, width=5), 4), dtype=int)


@apart
def sorted_by_everything(rng):
    table = worded(draw(rng, 800, width=8), 3)
    return table.sort_values(["y", *measures(table)])


@apart
def sorted_by_a_common_factor(rng):
    table = draw(rng, 800, width=3)
    table[["m1", "m2"]] = 0.2 * table[["m1", "m2"]].to_numpy() + table[["m0"]].to_numpy()
    return table.sort_values("m0")


@apart
def one_measure_twice(rng):
    table = draw(rng, 1500, width=2, strength=6)
    age = (45 + 12 * table.pop("m0")).round()
    return table.assign(age=age, year_of_birth=2020 - age, decade=age // 10)


@apart
def sorted_within_categories(rng):
    table = draw(rng, 1000).assign(region=rng.choice(list("abcdefghijklmnopqrst"), 1000))
    return table.sort_values(["region", "y"])


@apart
def many_sorted_classes(rng):
    return draw(rng, 1500, strength=2, classes=30).sort_values("y")


@apart
def skewed_and_correlated(rng):
    table = draw(rng, 1000)
    names = measures(table)
    table[names] = np.exp(0.3 * table[names] + 2 * table[["m0"]].to_numpy()).round(4)
    return table


@apart
def certain_labels_on_a_lattice(rng):
    table = coarse(draw(rng, 1500, width=7), 3)
    return table.assign(y=(table[measures(table)].sum(axis=1) > 7) * 1)


@apart
def separate_clusters(rng):
    table = draw(rng, 600)
    table[measures(table)] += rng.normal(0, 6, (5, 6))[rng.integers(5, size=600)]
    return table


def catalogue(name, spell, kinds=40, n=2000, traits=0):
    def family(rng):
        kind = rng.integers(kinds, size=n)
        table = draw(rng, n, offset=rng.normal(0, 2, kinds)[kind])
        fixed = {f"trait{j}": rng.gamma(3, 9, kinds).round(2)[kind] for j in range(traits)}
        return table.assign(**{name: list(map(spell, kind))}, **fixed)

    return family


APART |= {
    "product_codes": catalogue("product_id", "AB-{:03}".format),
    "donors_or_products": catalogue("donor_id", int, kinds=50, n=1000),
    "product_numbers": catalogue("product_id", int),
    "unnamed_category": catalogue("c", "c{}".format, kinds=100),
    "unnamed_integer_category": catalogue("c", int, n=700),
    "products_with_a_price": catalogue("sku", "AB-{:03}".format, traits=1),
    "products_with_traits": catalogue("sku", "AB-{:03}".format, traits=3),
}


@apart
def steady_over_time(rng):
    return draw(rng, 1200).assign(day=days(rng.integers(500, size=1200)))


@apart
def dates_of_birth(rng):
    table = draw(rng, 800, strength=3)
    return table.assign(date_of_birth=days(table.pop("m0") * 3000 - 15_000))


def changing(rng, n, strength=lambda t: 3, offset=lambda t: 0, at=None, **options):
    """Both functions take the time, from 0 to 1."""
    t = rng.random(n) if at is None else np.full(n, at)
    table = draw(rng, n, strength=strength(t), offset=offset(t), **options)
    return table.assign(day=days(t * 730))


DRIFTS = {
    "fading": {"strength": lambda t: 5 * (1 - t)},
    "slowly_fading": {"strength": lambda t: 3 - 1.5 * t},
    "early_break": {"strength": lambda t: np.where(t < 0.3, 6, 1.5)},
    "late_break": {"strength": lambda t: np.where(t < 0.9, 4, 0.5)},
    "reversal": {"strength": lambda t: np.where(t < 0.7, 3, -3)},
    "class_mix": {"offset": lambda t: 5 * (t - 1), "strength": lambda t: 1},
    "four_classes_fading": {"strength": lambda t: 8 * (1 - t), "classes": 4},
}


def good_and_bad_days(rng, periods=60, rows=150, spread=0.9):
    """No trend, but on some days the classes are harder to tell apart."""
    day = np.arange(periods).repeat(rows)
    table = draw(rng, len(day), strength=rng.lognormal(1, spread, periods)[day])
    return mixed(rng, table.assign(day=days(day)))
