# Each rule's slice of the settings. Snakemake reruns a rule when its params change.

STYLE = {"style": SETTINGS.style.model_dump()}


def code(script):
    """A hash of the library code that a script uses, and its packages' versions."""
    taken = cache(lambda: provenance.fingerprint(script, pinned=UNDER_CONDA))
    return lambda w: taken()


def command(script):
    return Command("python" if UNDER_CONDA else sys.executable, script)


def resolved(wildcards):
    """The settings behind an experiment's table, which its receipt keeps."""
    name, experiment = wildcards.experiment, SETTINGS.experiments[wildcards.experiment]
    datasets = {}
    for dataset in filter(STORE.is_available, experiment.datasets):
        entry = SETTINGS.datasets[dataset]
        if entry.generator:
            datasets[dataset] = entry.drawing(SETTINGS.seed)
        else:
            datasets[dataset] = STORE.table(dataset).settings | {"scale": entry.scale}
    shown_only = {"published_rho", "trend_order", "views", "one_panel", "title", "purpose"}
    return {
        "table": wildcards.table,
        "experiment": experiment.model_dump(by_alias=True, exclude=shown_only),
        "datasets": datasets,
        "seed": SETTINGS.seed,
        "ranking": SETTINGS.ranking.model_dump() if ranked_data([name]) else None,
        "measures": experiment.measures,
        "labels": [each.labels for each in series(name) for _ in each.blocks],
    }


def bounding(wildcards):
    experiment = SETTINGS.experiments[wildcards.experiment]
    own = {"sweep": experiment.axis, "published_rho": experiment.published_rho}
    own["plugins"] = OWN_BOUNDS
    return resolved(wildcards) | own | {"delta": SETTINGS.delta}


def display(name):
    """The settings of a `experiments.results.Results`."""
    experiment = SETTINGS.experiments[name]
    own = experiment.model_dump(include={"published_rho", "trend_order", "one_panel"})
    own["sweep"] = experiment.axis
    # The values of any axis but m and d are trained apart, and join here into one line.
    lines = ({k: v for k, v in each.labels.items() if k != own["sweep"]} for each in series(name))
    labels = list({tuple(each.values()): each for each in lines}.values())
    own |= experiment.wording(name)
    return own | {"name": name, "series": labels, "tables": real_data([name])}


def tabulating(wildcards):
    shown = display(wildcards.experiment)
    own = {key: shown[key] for key in ("name", "sweep", "series")}
    return own | {"delta": SETTINGS.delta, "own": SETTINGS.bounds}


def role_displays(roles):
    hashes = {name: STORE.shape(name).sha256 for name in real_data(map(in_role, roles))}
    return {role: display(in_role(role)) | role_facts(SETTINGS, role, hashes) for role in roles}


@plain_errors()
def one_draw(wildcards):
    dataset = SETTINGS.datasets[wildcards.dataset]
    if not dataset.generator:
        fail(f"The data set {wildcards.dataset} is a table.")
    sizes = {key: int(wildcards[key]) for key in ("m", "d")}
    one_fit = Experiment(dataset=wildcards.dataset, sweep="m", **sizes)
    shape, drawn = STORE.drawing(dataset, [sizes["d"]])
    checked_sizes(one_fit, one_fit.series[0], dataset, shape)
    own = {"generator": dataset.drawing(SETTINGS.seed) | drawn, "repeat": int(wildcards.repeat)}
    return sizes | own | {"plugins": STORE.inventory.plugin_digests(dataset.generator)}


def model_request(wildcards):
    hashes = [model_table().settings[key] for key in ("sha256", "test_sha256")]
    return {"request": SETTINGS.request(*hashes), "test": SETTINGS.model_fitting()["test"]}


def training_priority(wildcards):
    """Figure 1 first. Then the longest, so that short jobs fill the cores at the end."""
    early = STORE.series(SETTINGS.paper.figure1) if SETTINGS.paper.figure1 in SETTINGS.run else []
    is_early = any(wildcards.key == block.key for each in early for block in each.blocks)
    return FIRST // 2 if is_early else 1 + stored(wildcards).seconds


def pruning(wildcards):
    """What was made from a data set is kept while an experiment on it cannot be planned."""
    unplanned = set()
    for name, experiment in SETTINGS.experiments.items():
        try:
            unplanned |= set(experiment.datasets) - {
                s.labels["dataset"] for s in STORE.series(name)
            }
        except UserError:
            unplanned |= set(experiment.datasets)
    keep = sorted({result.key for result in STORE.plan_all()})
    return {"store": f"{RESULTS}/store", "keep": keep, "unplanned": sorted(unplanned)}


def page(wildcards):
    names, model = reported(), None
    used = [d for name in SETTINGS.run for d in SETTINGS.experiments[name].datasets]
    used = dict.fromkeys([SETTINGS.model.dataset, *used] if SETTINGS.model else used)
    if model_files():
        entry = SETTINGS.datasets[SETTINGS.model.dataset]
        model = {"dataset": SETTINGS.model.dataset, "file": Path(entry.path or entry.bundled).name}
    captions = {
        name: [(f"{name}/{stem}", VIEWS[shown].caption) for stem, shown in each.figures.items()]
        for name, each in SETTINGS.experiments.items()
    }
    roles = role_displays(roles_run()).values() if PAPER_FIGURES else []
    packages = sorted({package for each in provenance.PACKAGES.values() for package in each})
    versions = {package: provenance.version(package, UNDER_CONDA) for package in packages}
    return {
        "model": model,
        "experiments": [display(name) | {"figures": captions[name]} for name in names],
        "paper_figures": [
            (f"paper/figure{n}", CAPTIONS[n]) for n in PAPER_FIGURES if paper_figures([n])
        ],
        "departures": [each["name"] for each in roles if each["departures"]],
        "missing": [dataset for dataset in used if not STORE.is_available(dataset)],
        "tables": [
            {
                "name": dataset,
                "sha256": STORE.shape(dataset).sha256,
                "ranking": f"{dataset}/ranking" if dataset in ranked_data(names) else None,
            }
            for dataset in reported_data()
        ],
        "versions": {"boostbound": __version__, **versions},
        "resolved": SETTINGS.resolved(list(used)),
    }
