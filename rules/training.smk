# The costly jobs, whose results go to the store, and clearing out those that are no longer used.
#   prepare    reads a table and finds its groups
#   rank       orders a table's features by a random forest
#   fit_model  fits a table's model to its training rows
#   fit_folds  tries its learner with fewer rows and columns, for the advice
#   train      fits one block of a sweep: some values of its axis, and some repeats, of one series

for costly, pattern in STORE.paths.items():

    rule:
        name:
            costly
        input:
            table=stored_input("table"),
            ranking=stored_input("ranking"),
        output:
            pattern,
        log:
            f"{LOGS}/{costly}/{{key}}.log",
        priority: training_priority if costly == "train" else FIRST // 10
        localrule: costly == "prepare"
        conda:
            ENVIRONMENT
        threads: lambda w: stored(w).threads
        resources:
            mem_mb=lambda w, attempt: stored(w).mem_mb(attempt),
            runtime=lambda w, attempt: stored(w).minutes(attempt),
        params:
            script=Command("python" if UNDER_CONDA else sys.executable, f"{costly}.py"),
            job=stored,
        shell:
            "{params.script} {params.job:q} --output {output:q} --log {log:q}"
            " --table {input.table:q} --ranking {input.ranking:q}"


rule prune:
    """Delete what no experiment in the settings uses from the store."""
    log:
        f"{LOGS}/prune/store.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        settings=prune_settings,
        code=code("prune"),
    script:
        "../scripts/prune.py"
