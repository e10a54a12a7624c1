# Snakemake applies this to every run, even over --profile, so it holds only what always suits.
rerun-incomplete: true # outputs appear whole, so redoing an interrupted job is always safe
scheduler: greedy # follows the jobs' priorities, without a solver run at every step
