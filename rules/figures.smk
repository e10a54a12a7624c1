# Each experiment's figures, and the paper's figures and table.


rule figure:
    """Draw one view of an experiment."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.figure(w.experiment, w.stem))),
    output:
        report(
            f"{RESULTS}/{{experiment}}/{{stem}}.png",
            caption="caption.rst",
            category="Experiments",
            labels={"name": "{experiment}: {stem}"},
        ),
        f"{RESULTS}/{{experiment}}/{{stem}}.pdf",
        f"{RESULTS}/{{experiment}}/{{stem}}.svg",
    log:
        f"{LOGS}/figure/{{experiment}}-{{stem}}.log",
    wildcard_constraints:
        stem="|".join(["figure", *VIEWS]),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("figure"),
        caption=figure_caption,
    shell:
        RUN


rule paper_figure:
    """Draw one of the paper's four figures."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.paper_figure(w.number))),
    output:
        report(
            f"{RESULTS}/paper/figure{{number}}.png",
            caption="caption.rst",
            category="Paper",
            labels={"name": "Figure {number}"},
        ),
        f"{RESULTS}/paper/figure{{number}}.pdf",
        f"{RESULTS}/paper/figure{{number}}.svg",
    log:
        f"{LOGS}/paper_figure/{{number}}.log",
    wildcard_constraints:
        number="|".join(paper.FIGURES),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("paper_figure"),
        caption=lambda w: paper.CAPTIONS[w.number],
    shell:
        RUN


rule table1:
    """Write Table 1, with the published column beside ours."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.table1())),
    output:
        report(
            f"{RESULTS}/paper/table1.csv",
            caption="caption.rst",
            category="Paper",
            labels={"name": "Table 1"},
        ),
        f"{RESULTS}/paper/table1.md",
        f"{RESULTS}/paper/table1.tex",
    log:
        f"{LOGS}/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("table1"),
        caption="Percent of fits below the published curve, which is not a guarantee.",
    shell:
        RUN
