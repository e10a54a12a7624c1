# The page that holds everything.


rule write_report:
    """Write the self-contained report."""
    input:
        tables=lambda w: [path for name in reported() for path in reported_tables(name)],
        figures=lambda w: figures(reported()) + paper_figures(),
        descriptions=lambda w: descriptions(reported_data()),
        table1=lambda w: table1(),
        claims=claims(),
        findings=[f"{RESULTS}/findings.json" for _ in claims()],
        model=lambda w: model_files()[:1],
        folds=lambda w: [fitted("fit_folds")] if model_files() else [],
        history=HISTORY,
    output:
        shown(f"{RESULTS}/report.html", "Findings", "Report"),
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        settings=page,
        code=code("write_report"),
        caption="Findings, figures, tables and provenance in one page.",
    script:
        "../scripts/write_report.py"
