# Acquisition: downloads, recipes of synthetic data, and tables read and split.

RECIPE = f"{RESULTS}/store/recipes/{{key}}.json"
TABLE = f"{RESULTS}/store/tables/{{key}}.npz"


checkpoint download:
    """Try a missing table's addresses. The table is no output, so Snakemake never deletes it."""
    input:
        unpack(BRIDGE.inputs(BRIDGE.download)),
    output:
        f"{NOTES}/downloads/{{attempt}}/{{dataset}}",
    log:
        f"{LOGS}/download/{{dataset}}-{{attempt}}.log",
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
        runtime=10,
    params:
        script=BRIDGE.command("download"),
    shell:
        RUN


rule recipe:
    """Write the seeded recipe that training jobs draw a synthetic data set from."""
    input:
        unpack(BRIDGE.stored_inputs(RECIPE)),
    output:
        RECIPE,
    log:
        f"{LOGS}/recipe/{{key}}.log",
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=BRIDGE.memory_mb(RECIPE),
        runtime=BRIDGE.minutes(RECIPE),
    params:
        script=BRIDGE.command("recipe"),
    shell:
        RUN


rule draw:
    """Write the rows of one fit on a synthetic data set."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.draw(w.dataset, w.m, w.d, w.repeat))),
    output:
        f"{RESULTS}/datasets/{{dataset}}/m{{m}}_d{{d}}_repeat{{repeat}}.csv",
    log:
        f"{LOGS}/draw/{{dataset}}-m{{m}}_d{{d}}_repeat{{repeat}}.log",
    wildcard_constraints:
        m="[1-9][0-9]*",
        d="[1-9][0-9]*",
        repeat="[0-9]+",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("draw"),
    shell:
        RUN


rule prepare:
    """Read a table, split it into halves and encode it."""
    input:
        unpack(BRIDGE.stored_inputs(TABLE)),
    output:
        TABLE,
    log:
        f"{LOGS}/prepare/{{key}}.log",
    priority: FIRST // 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=BRIDGE.memory_mb(TABLE),
        runtime=BRIDGE.minutes(TABLE),
    params:
        script=BRIDGE.command("prepare"),
    shell:
        RUN


rule list_columns:
    """Say how each column of a table was read."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.columns(w.dataset))),
    output:
        f"{RESULTS}/datasets/{{dataset}}/description.json",
        report(
            f"{RESULTS}/datasets/{{dataset}}/columns.csv",
            caption="caption.rst",
            category="Data",
            labels={"name": "{dataset}: columns"},
        ),
    log:
        f"{LOGS}/list_columns/{{dataset}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("list_columns"),
        caption="How each column was read.",
    shell:
        RUN
