# Any scheduler with a submit command. This one suits PBS; see docs/reference/cluster.md for others.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -l nodes=1:ppn={threads},mem={resources.mem_mb}mb,walltime=0:{resources.runtime}:00
jobs: 50
local-cores: 2 # for the short jobs that run where Snakemake does
retries: 2 # each with more memory and time
keep-going: true
latency-wait: 60
# A block trains for about 20 seconds, so eight share one submission, two at a time.
cores: 2
groups:
  train: training
group-components:
  training: 8
