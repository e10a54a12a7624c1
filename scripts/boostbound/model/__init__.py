"""What theory may know of a fitted model: its vote, its base class and the evidence."""
