"""Delete the stored results that the settings do not use, and the remains of killed jobs."""

from pathlib import Path

from boostbound.job import Job


def main(job: Job) -> None:
    store, keep = Path(job.settings["store"]), set(job.settings["keep"])
    unused = {path for path in store.glob("*/*") if path.name.partition(".")[0] not in keep}
    unused |= set(store.parent.rglob(".partial-*"))
    size = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    print(f"Removed {len(unused)} files, {size / 1e6:.1f} MB.")
