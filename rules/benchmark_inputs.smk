# The input functions and the settings of the benchmark's rules.


def benchmark_datasets():
    names = filter(None, [*SETTINGS.benchmark.experiments, SETTINGS.benchmark.letter])
    return list(dict.fromkeys(d for name in names for d in SETTINGS.experiments[name].datasets))


def awaited(dataset):
    """An input function that only waits. With one for each data set, downloads start together."""

    def no_files(wildcards):
        is_available(dataset)
        return []

    return no_files


def benchmark_tables(wildcards):
    ready = list(filter(series, SETTINGS.benchmark.experiments))
    if not ready:
        missing = [d for d in benchmark_datasets() if not is_available(d)]
        messages = [missing_message(SETTINGS, dataset) for dataset in missing]
        fail("\n\n".join(["The benchmark has no data set.", *messages]))
    return [path for name in ready for path in tables(name, ["fits", "bounds"])]


def letter_tables(wildcards):
    name = SETTINGS.benchmark.letter
    return tables(name, ["margins"]) if name and series(name) else []


def is_usual(dataset, usual):
    """Published figures stand only beside the pinned file, read and split as by default."""
    ours, theirs = SETTINGS.datasets[dataset], usual.datasets.get(dataset)
    if not theirs or (ours.sha256, ours.test_sha256) != (theirs.sha256, theirs.test_sha256):
        return False
    return ours.reading() == theirs.reading()


def benchmark_method(wildcards):
    """The facts about how the benchmark was run that the experiments' tables do not hold."""
    usual = load_settings({})
    available = list(filter(is_available, benchmark_datasets()))
    ready = [SETTINGS.experiments[name] for name in SETTINGS.benchmark.experiments if series(name)]
    return {
        "datasets": available,
        "usual": [name for name in available if is_usual(name, usual)],
        "missing": [name for name in benchmark_datasets() if name not in available],
        "rounds": sorted({each.rounds for experiment in ready for each in experiment.series}),
        "delta": SETTINGS.delta,
        "seed": SETTINGS.seed,
    }


def letter_method(wildcards):
    name, usual = SETTINGS.benchmark.letter, load_settings({})
    if not letter_tables(wildcards):
        return None
    ours, theirs = SETTINGS.experiments[name], usual.experiments[usual.benchmark.letter]
    words = {"title", "purpose", "views"}
    is_same = ours.model_dump(exclude=words) == theirs.model_dump(exclude=words)
    return {"experiment": display(name), "is_usual": is_same and is_usual(ours.datasets[0], usual)}
