# The validated settings and the plan that every rule draws on.

from boostbound.config import paper
from boostbound.config.views import VIEWS
from boostbound.plan.bridge import FIRST, Bridge
from boostbound.plan.inventory import NOTES
from boostbound.plan.outputs import ANALYSED, BOUNDED, GATHERED, figure_views

BRIDGE = Bridge(
    config,
    main_process=workflow.is_main_process,
    under_conda=any(
        method.name == "CONDA" for method in workflow.deployment_settings.deployment_method
    ),
    ancient=ancient,
    # Without an executor, as under --report, no job can run.
    await_download=lambda **wildcards: workflow.executor_plugin
    and checkpoints.download.get(**wildcards),
)
SETTINGS, PLAN = BRIDGE.settings, BRIDGE.plan
RESULTS = SETTINGS.results
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = "../envs/jobs.yaml"

# Each script reads all that it needs from its ticket.
RUN = "{params.script} {input.ticket:q} 2>&1 | tee {log:q} >&2"


def figure_caption(wildcards):
    views = figure_views(SETTINGS.experiments[wildcards.experiment])
    return VIEWS[views[wildcards.stem]].caption


wildcard_constraints:
    experiment="|".join(SETTINGS.experiments) or "(?!)",
    dataset="|".join(SETTINGS.datasets) or "(?!)",
    key="[0-9a-f]+",
