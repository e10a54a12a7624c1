# Feature ranking by a random forest on the training half.

RANKING = f"{RESULTS}/store/rankings/{{key}}.json"


rule rank:
    """Fit the forest."""
    input:
        unpack(BRIDGE.stored_inputs(RANKING)),
    output:
        RANKING,
    log:
        f"{LOGS}/rank/{{key}}.log",
    priority: FIRST // 10
    conda:
        ENVIRONMENT
    threads: BRIDGE.threads(RANKING)
    resources:
        mem_mb=BRIDGE.memory_mb(RANKING),
        runtime=BRIDGE.minutes(RANKING),
    params:
        script=BRIDGE.command("rank"),
    shell:
        RUN


rule show_ranking:
    """Write the ranking as a figure and a table."""
    input:
        unpack(BRIDGE.inputs(lambda w: PLAN.ranking(w.dataset))),
    output:
        report(
            f"{RESULTS}/datasets/{{dataset}}/ranking.png",
            caption="caption.rst",
            category="Data",
            labels={"name": "{dataset}: ranking"},
        ),
        f"{RESULTS}/datasets/{{dataset}}/ranking.pdf",
        f"{RESULTS}/datasets/{{dataset}}/ranking.svg",
        f"{RESULTS}/datasets/{{dataset}}/ranking.csv",
    log:
        f"{LOGS}/show_ranking/{{dataset}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=BRIDGE.command("show_ranking"),
        caption="Features by random-forest importance on the training half.",
    shell:
        RUN
