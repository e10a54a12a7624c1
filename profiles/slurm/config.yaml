# SLURM. Add your account and partition with --default-resources; see docs/reference/cluster.md.
executor: slurm
jobs: 50
local-cores: 2 # for the short jobs that run where Snakemake does
retries: 2 # each with more memory and time
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
# A block trains for about 20 seconds, so eight share one submission, two at a time.
cores: 2
groups:
  train: training
group-components:
  training: 8
