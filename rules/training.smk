# Training in blocks of fits, and the tables that gather them.

BLOCK = f"{RESULTS}/store/fits/{{key}}.parquet"


rule train:
    """Fit one block: some values of the swept axis, and some repeats, of one series."""
    input:
        unpack(BRIDGE.stored_inputs(BLOCK)),
    output:
        BLOCK,
    log:
        f"{LOGS}/train/{{key}}.log",
    priority: BRIDGE.priority(BLOCK)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=BRIDGE.memory_mb(BLOCK),
        runtime=BRIDGE.minutes(BLOCK),
    params:
        script=BRIDGE.command("train"),
    shell:
        RUN


rule gather:
    """Join an experiment's blocks into a table."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.table(w.experiment, w.table))),
    output:
        f"{RESULTS}/{{experiment}}/{{table}}.csv",
    log:
        f"{LOGS}/gather/{{experiment}}-{{table}}.log",
    wildcard_constraints:
        table="|".join(GATHERED),
    priority: BRIDGE.experiment_priority
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("gather"),
    shell:
        RUN


rule prune:
    """Delete what no experiment in the settings uses from the store."""
    input:
        unpack(BRIDGE.inputs(BRIDGE.prune)),
    log:
        f"{LOGS}/prune.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
        runtime=10,
    params:
        script=BRIDGE.command("prune"),
    shell:
        RUN
