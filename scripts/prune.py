"""Delete the stored results that nothing uses, unless someone else wrote or changed them."""

from pathlib import Path

from boostbound.jobs.script import Job, run
from boostbound.files import read_note
from boostbound.jobs import receipts


@run
def main(job: Job) -> None:
    keep, unused = set(job.settings["keep"]), list(receipts.NOTES.glob("tables/*.npz"))
    for receipt in Path(job.settings["store"]).glob(f"*/*{receipts.SUFFIX}"):
        result = receipt.with_name(receipt.name.removesuffix(receipts.SUFFIX))
        facts = read_note(receipt)
        is_ours = result.name in receipts.vouched(result) and facts["key"] == result.stem
        is_wanted = result.stem in keep or facts.get("dataset") in job.settings["unplanned"]
        if is_ours and not is_wanted and not receipts.is_damaged(result):
            unused += filter(Path.is_file, [result, receipt])
    size = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    print(f"Removed {len(unused)} files, {size / 1e6:.1f} MB.")
