# Bounds, from the stored fits alone, and what they amount to.


rule bounds:
    """Compute each bound for each fit."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.table(w.experiment, w.table))),
    output:
        f"{RESULTS}/{{experiment}}/{{table}}.csv",
    log:
        f"{LOGS}/bounds/{{experiment}}-{{table}}.log",
    wildcard_constraints:
        table="|".join(BOUNDED),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("bounds"),
    shell:
        RUN


rule analyse:
    """Count how often the bounds held, or find where they become informative."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.table(w.experiment, w.table))),
    output:
        f"{RESULTS}/{{experiment}}/{{table}}.csv",
    log:
        f"{LOGS}/analyse/{{experiment}}-{{table}}.log",
    wildcard_constraints:
        table="|".join(ANALYSED),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("analyse"),
    shell:
        RUN
