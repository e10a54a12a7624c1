# A table's model with its promise, and the plain answers about that table.


rule save_model:
    """Test the model on the held-out rows, and save it with its promise."""
    input:
        table=lambda w: model_table().path,
        fitted=lambda w: model_result("fit_model"),
        history=HISTORY,
    output:
        f"{RESULTS}/model.json",
    log:
        f"{LOGS}/save_model.log",
    priority: FIRST // 10
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, attempt: model_table().mem_mb(attempt),
        runtime=lambda w, attempt: model_table().minutes(attempt),
    params:
        settings=model_request,
        code=code("save_model"),
    script:
        "../scripts/save_model.py"


rule summary:
    """Answer the plain questions about one table."""
    input:
        model=f"{RESULTS}/model.json",
        folds=lambda w: model_result("fit_folds"),
        history=HISTORY,
    output:
        f"{RESULTS}/summary.json",
    log:
        f"{LOGS}/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        settings={},
        code=code("summary"),
    script:
        "../scripts/summary.py"
