# One machine: all cores, but never more jobs than fit in memory. Override with --resources.
cores: all
resources:
  mem_mb: 8000
retries: 1
keep-going: true
