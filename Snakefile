import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# The library beside this file, not whichever copy is installed.
sys.path.insert(0, str(Path(str(workflow.current_basedir), "scripts")))


include: "rules/common.smk"


rule all:
    input:
        BRIDGE.target("all"),


include: "rules/data.smk"
include: "rules/ranking.smk"
include: "rules/training.smk"
include: "rules/bounds.smk"
include: "rules/figures.smk"
include: "rules/report.smk"


for target in ["paper", "figures", "tables", "report", *SETTINGS.experiments]:

    rule:
        name:
            target
        input:
            BRIDGE.target(target),


onsuccess:
    print(BRIDGE.listing(), file=sys.stderr)
