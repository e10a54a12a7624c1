# The verdicts, the plain answers, and the one page that holds everything.


rule claims:
    """Test each claim of the paper and the article."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.claims())),
    output:
        report(
            f"{RESULTS}/claims.csv",
            caption="caption.rst",
            category="Findings",
            labels={"name": "Claims"},
        ),
        f"{RESULTS}/claims.md",
    log:
        f"{LOGS}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("claims"),
        caption="Each claim with its statistic, its rule and the verdict.",
    shell:
        RUN


rule summary:
    """Answer the plain questions about one table."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.summary())),
    output:
        f"{RESULTS}/summary.json",
    log:
        f"{LOGS}/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("summary"),
    shell:
        RUN


rule write_report:
    """Write the self-contained report."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.report())),
    output:
        report(
            f"{RESULTS}/report.html",
            caption="caption.rst",
            category="Findings",
            labels={"name": "Report"},
        ),
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("report"),
        caption="Findings, figures, tables and provenance in one page.",
    shell:
        RUN
